"""A transform and a network together: frame in, steering out."""

from collections.abc import Callable
from dataclasses import dataclass

from preprocessing.arrays import Floats, Pixels
from preprocessing.transform import Transform


@dataclass(frozen=True)
class Driver:
    transform: Transform
    predict: Callable[[Floats], float]

    def steer(self, frame: Pixels) -> float:
        return self.predict(self.transform(frame))
