from dataclasses import replace

import numpy as np
import pytest

from autopilot.model.recipes import RECIPES
from autopilot.model.training.loss import steering_error_and_loss, with_gain


@pytest.mark.parametrize(
    ("label", "feedforward", "best_output"), [(0.5, 0, 1.0), (-0.5, -0.25, -0.625), (0.5, 0.5, 0.5)]
)
def test_the_best_output_has_the_gain_on_all_but_the_feedforward(label, feedforward, best_output):
    recipe = replace(RECIPES["default"], bend_gain=2)
    labels, feedforward = np.float32([label]), np.float32([feedforward])
    outputs = np.linspace(-1.5, 1.5, 25, dtype=np.float32)
    losses = [
        steering_error_and_loss(recipe, each, 0, labels, None, feedforward)[1] for each in outputs
    ]
    assert outputs[np.argmin(losses)] == best_output == with_gain(labels, feedforward, 2)
