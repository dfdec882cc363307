from dataclasses import replace

import numpy as np
import pytest

from autopilot.model.recipes import RECIPES
from autopilot.model.training.loss import steering_error_and_loss


@pytest.mark.parametrize(
    ("label", "unboosted", "best_output"), [(0.5, 0, 1.0), (-0.5, -0.25, -0.625), (0.5, 0.5, 0.5)]
)
def test_the_best_output_boosts_all_but_the_unboosted_part(label, unboosted, best_output):
    recipe = replace(RECIPES["default"], bend_boost=2)
    labels, unboosted = np.float32([label]), np.float32([unboosted])
    outputs = np.linspace(-1.5, 1.5, 25, dtype=np.float32)
    losses = [
        steering_error_and_loss(recipe, each, labels, None, 0, unboosted)[1] for each in outputs
    ]
    assert outputs[np.argmin(losses)] == best_output
