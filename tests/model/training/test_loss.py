from dataclasses import replace

import numpy as np
import pytest

from autopilot.model.policy import with_gain
from autopilot.model.recipes import RECIPES
from autopilot.model.training.loss import steering_error_and_loss

OUTPUTS = np.linspace(-1.5, 1.5, 61, dtype=np.float32)


def best_output(labels, **settings):
    recipe, labels = replace(RECIPES["default"], **settings), np.float32(labels)
    losses = [steering_error_and_loss(recipe, each, labels, None, None)[1] for each in OUTPUTS]
    return OUTPUTS[np.argmin(losses)]


@pytest.mark.parametrize(("label", "output"), [(0.5, 1.0), (-0.5, -1.0), (0, 0)])
def test_the_best_output_has_the_gain(label, output):
    assert best_output([label], bend_gain=2) == output == with_gain(np.float32(label), 2)


def test_one_view_that_misleads_hardly_moves_the_steering():
    labels = [0.5, 0.5, 0.5, -0.9]
    assert best_output(labels, bend_gain=0) == pytest.approx(0.45)
    assert best_output(labels, bend_gain=0, huber_delta=None) == pytest.approx(0.15)
