"""A transform and a network together: frame in, steering out."""

from collections.abc import Callable
from dataclasses import dataclass

from preprocessing.arrays import Pixels
from preprocessing.inputs import IMAGE_ONLY, Readings, extra_arrays
from preprocessing.recordings.recording import Recording
from preprocessing.transform import Transform

_NO_READINGS = Readings()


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
