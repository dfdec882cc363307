"""What a network may be given beside the image."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from autopilot.preprocessing.arrays import Floats
from autopilot.preprocessing.real_car.lidar import GRID_SHAPE

IMAGE_ONLY = ("image",)
STATE_INPUTS = ("speed", "throttle", "brake")
INPUTS = (*IMAGE_ONLY, *STATE_INPUTS, "lidar")
_TYPICAL_SPEED_MPS = 10.0


@dataclass(frozen=True)
class Readings:
    speed_mps: float = 0.0
    throttle: float = 0.0
    brake: float = 0.0
    lidar: Callable[[], Floats] | None = None  # A grid takes time to make, and few want it.


NO_READINGS = Readings()


def extra_shapes(inputs: Sequence[str]) -> dict[str, tuple[int, ...]]:
    """The network's inputs after the image, by name and in order."""
    shapes: dict[str, tuple[int, ...]] = {}
    if count := sum(name in inputs for name in STATE_INPUTS):
        shapes["state"] = (count,)
    if "lidar" in inputs:
        shapes["lidar"] = GRID_SHAPE
    return shapes


def extra_arrays(inputs: Sequence[str], readings: Readings) -> list[Floats]:
    """Arrays of the shapes that `extra_shapes` gives. A missing scan is an empty grid."""
    values = readings.speed_mps / _TYPICAL_SPEED_MPS - 1, readings.throttle, readings.brake
    state = [value for name, value in zip(STATE_INPUTS, values, strict=True) if name in inputs]
    arrays = [np.array(state, np.float32)] if state else []
    if "lidar" in inputs:
        arrays.append(
            np.zeros(GRID_SHAPE, np.float32) if readings.lidar is None else readings.lidar()
        )
    return arrays
