"""A transform and a network together: frame in, steering out."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from autopilot.preprocessing.arrays import Floats, Pixels
from autopilot.preprocessing.inputs import IMAGE_ONLY, Readings, extra_arrays
from autopilot.preprocessing.recordings.recording import Recording
from autopilot.preprocessing.transform import Transform

_NO_READINGS = Readings()


def within_lock(steering: ArrayLike) -> Floats:
    """What the car can make of a network's output, which may be any number or none."""
    return np.asarray(np.clip(np.nan_to_num(steering), -1, 1))


@dataclass(frozen=True)
class Driver:
    transform: Transform
    predict: Callable[..., float]  # Takes the network's inputs, in order.
    inputs: tuple[str, ...] = IMAGE_ONLY

    def steer(self, frame: Pixels, readings: Readings = _NO_READINGS) -> float:
        return self.predict(self.transform(frame), *extra_arrays(self.inputs, readings))

    def steer_at(self, recording: Recording, row: int, frame: Pixels | None = None) -> float:
        """With that row's readings, and its centre frame unless another is given."""
        readings = recording.readings(row, with_lidar="lidar" in self.inputs)
        return self.steer(recording.frame(row) if frame is None else frame, readings)
