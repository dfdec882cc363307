"""How many cores TensorFlow gets. It reads this once, so it must be settled before it starts."""

import os

from autopilot.model.recipes import RECIPES, Recipe

_MOST_USEFUL_THREADS = 4


def share_cores(recipe: Recipe) -> None:
    """Synthesised views take a core to make, and a small network gains little from many threads."""
    if (
        recipe.augmentation.viewpoints
        and recipe.transform.size == RECIPES["default"].transform.size
    ):
        threads = min(max((os.cpu_count() or 2) - 1, 1), _MOST_USEFUL_THREADS)
        os.environ.setdefault("TF_NUM_INTRAOP_THREADS", str(threads))
        os.environ.setdefault("TF_NUM_INTEROP_THREADS", "1")
