"""What training is fed, and by what."""

from dataclasses import dataclass
from typing import Protocol

from autopilot.preprocessing.arrays import Floats, Indices, Pixels


@dataclass(frozen=True)
class Batch:
    images: Pixels  # Augmented RGB, through Transform.shrink but not yet Transform.finish.
    steering: Floats
    rows: Indices  # Among the rows of all the recordings together.
    pairs: int = 0  # Images i and pairs + i show one pose, warped from different cameras.
    corridor: Floats | None = None
    feedforward: Floats | float = 0.0  # The part of the steering that gets no gain in bends.
    inputs: tuple[Floats, ...] = ()  # As the network takes them; a sampler adds them last.


class BatchSource(Protocol):
    def batch(self, size: int) -> Batch:
        """The next batch. A source never runs out."""
