"""How the cores are shared between making batches and learning from them."""

import os

from autopilot.model.recipes import RECIPES, Recipe

_MOST_USEFUL_THREADS = 4


def batch_makers() -> int:
    """Every core but the one that is always learning."""
    return max((os.cpu_count() or 2) - 1, 1)


def share_cores(recipe: Recipe) -> None:
    """A small network gains little from many threads. TensorFlow reads this once, as it starts."""
    if (
        recipe.augmentation.viewpoints
        and recipe.transform.size == RECIPES["default"].transform.size
    ):
        threads = min(batch_makers(), _MOST_USEFUL_THREADS)
        os.environ.setdefault("TF_NUM_INTRAOP_THREADS", str(threads))
        os.environ.setdefault("TF_NUM_INTEROP_THREADS", "1")
