"""What the sampling pipeline hands to training."""

from dataclasses import dataclass

from autopilot.preprocessing.arrays import Floats, Indices, Pixels


@dataclass(frozen=True)
class Batch:
    images: Pixels  # Augmented RGB, through Transform.shrink but not yet Transform.finish.
    steering: Floats
    rows: Indices  # Among the rows of all the recordings together.
    twins: int = 0  # Images i and twins + i show one pose, warped from different cameras.
    corridor: Floats | None = None
    unboosted: Floats | float = 0.0  # The part of the steering that a bend boost leaves alone.
