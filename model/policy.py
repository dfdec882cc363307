"""A policy is anything that steers by a frame: a network, or a user's function."""

import copy
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from types import MappingProxyType
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike

from autopilot.preprocessing.arrays import Floats, Pixels
from autopilot.preprocessing.errors import InputError
from autopilot.preprocessing.inputs import IMAGE_ONLY, NO_READINGS, Readings, extra_arrays
from autopilot.preprocessing.transform import Transform

ROAD = "road"  # The output that marks the road in the picture.
ROAD_AHEAD = "road_ahead"  # The output that gives the values of a RoadAhead.
Run = Callable[..., Sequence[Floats]]  # One pass of a network: its inputs in, its outputs out.


class Prediction(NamedTuple):
    steering: float
    outputs: Mapping[str, Floats] = MappingProxyType({})  # Any others, by name.


class Policy(Protocol):
    def predict(self, frame: Pixels, readings: Readings = NO_READINGS) -> Prediction:
        """`frame` is the camera's, in RGB."""


@dataclass(frozen=True)
class NetworkPolicy:
    transform: Transform
    run: Run
    inputs: tuple[str, ...] = IMAGE_ONLY
    further_outputs: tuple[str, ...] = ()  # The names of those after the steering.

    def predict(self, frame: Pixels, readings: Readings = NO_READINGS) -> Prediction:
        steering, *others = self.run(self.transform(frame), *extra_arrays(self.inputs, readings))
        return Prediction(steering.item(), dict(zip(self.further_outputs, others, strict=False)))

    def twin(self) -> "NetworkPolicy":
        """For another thread."""
        return replace(self, run=copy.copy(self.run))


@dataclass(frozen=True)
class FunctionPolicy:
    steer: Callable[[Pixels], Any]

    def predict(self, frame: Pixels, readings: Readings = NO_READINGS) -> Prediction:
        result = self.steer(frame.copy())  # It may draw on the frame, which others also read.
        try:
            # PyTorch's tensors have `item`, and refuse to be arrays while they carry gradients.
            return Prediction(
                float((result if hasattr(result, "item") else np.array(result)).item())
            )
        except (TypeError, ValueError, RuntimeError) as error:
            raise InputError(
                f"The function must return one steering value, not {repr(result)[:60]}."
            ) from error


def within_lock(steering: ArrayLike) -> Floats:
    """What the car can make of a policy's steering, which may be any number or none."""
    return np.asarray(np.clip(np.nan_to_num(steering), -1, 1))


def with_gain(steering: Floats, gain: float) -> Floats:
    """Harder in bends, and no harder on straights."""
    return np.asarray(steering * (1 + gain * np.abs(steering)), np.float32)
