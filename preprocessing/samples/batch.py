"""What training is fed, and by what."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from autopilot.preprocessing.arrays import Floats, Indices, Pixels


@dataclass(frozen=True)
class Batch:
    images: Pixels  # Augmented RGB, through Transform.shrink but not yet Transform.finish.
    steering: Floats
    rows: Indices  # Of the recorded views, which come first, among all the recordings' rows.
    corridor: Floats | None = None  # Of the recorded views.
    road_ahead: Floats | None = None  # NaN where it is not known.
    twins: Indices | None = None  # For each view, the other of the same row, or else itself.
    inputs: tuple[Floats, ...] = ()  # As the network takes them; a sampler adds them last.


# Ordering is quick and settles what a batch will be. Any thread may then make it, at any time.
Order = Callable[[], Batch]


class Views(Protocol):
    def order(self, size: int, rng: np.random.Generator) -> Order:
        """The next views. They never run out."""


class BatchSource(Protocol):
    def order(self, size: int) -> Order:
        """The next batch, ready for the network."""
