"""Drawing bends more often than they were driven, since most of any lap is straight."""

import numpy as np

from autopilot.preprocessing.arrays import Flags, Floats, Indices

_BINS = 20
# Without a cap, the handful of rows at full lock would be drawn hundreds of times each.
_LARGEST_BOOST = 50


def balanced_chances(steering: Floats, strength: float, usable: Flags | None = None) -> Floats:
    """Each row's chance of being drawn: as recorded at strength 0, toward uniform at 1."""
    usable = np.ones(len(steering), bool) if usable is None else usable
    bins = np.minimum((np.abs(steering[usable]) * _BINS).astype(int), _BINS - 1)
    counts, weights = np.bincount(bins), np.zeros(len(steering))
    weights[usable] = np.minimum((counts.max() / counts[bins]) ** strength, _LARGEST_BOOST)
    return np.asarray(weights / weights[usable].sum())


def draw_rows(count: int, cumulative_chances: Floats, rng: np.random.Generator) -> Indices:
    drawn = rng.random(count) * cumulative_chances[-1]
    return np.asarray(np.searchsorted(cumulative_chances, drawn, side="right"))
