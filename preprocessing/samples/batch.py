"""What training is fed, and by what."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from autopilot.preprocessing.arrays import Flags, Floats, Indices, Pixels


class Twins(NamedTuple):
    """Recorded views come in twos, from one frame and the next."""

    other: Indices  # For each view, its twin, or else itself.
    share_pose: Flags  # Then only time parts the two. Otherwise a known move does too.

    @classmethod
    def of(cls, size: int) -> "Twins":
        views = np.arange(size)
        return cls(np.minimum(views ^ 1, size - 1), views // 2 % 2 == 1)

    def and_singles(self, count: int) -> "Twins":
        singles = len(self.other) + np.arange(count)
        return Twins(np.append(self.other, singles), np.pad(self.share_pose, (0, count)))


@dataclass(frozen=True)
class Batch:
    images: Pixels  # Augmented RGB, through Transform.shrink but not yet Transform.finish.
    steering: Floats
    rows: Indices  # Of the recorded views, which come first, among all the recordings' rows.
    corridor: Floats | None = None  # Of the recorded views.
    road_ahead: Floats | None = None  # NaN where it is not known.
    twins: Twins | None = None
    inputs: tuple[Floats, ...] = ()  # As the network takes them; a sampler adds them last.


# Ordering is quick and settles what a batch will be. Any thread may then make it, at any time.
Order = Callable[[], Batch]


class Views(Protocol):
    def order(self, size: int, rng: np.random.Generator) -> Order:
        """The next views. They never run out."""


class BatchSource(Protocol):
    def order(self, size: int) -> Order:
        """The next batch, ready for the network."""
