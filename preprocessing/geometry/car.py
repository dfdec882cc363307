"""The car as a bicycle model."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from preprocessing.arrays import Floats

MPS_PER_MPH = 0.44704
# Below this speed the simulator's brake pedal drives the car backwards.
BRAKE_REVERSES_BELOW_MPS = 5 * MPS_PER_MPH
DRIVE_MPS2 = 5.45  # At full throttle, fitted to real logs.


@dataclass(frozen=True)
class Car:
    wheelbase_m: float = 2.87
    full_lock_rad: float = math.radians(25)
    width_m: float = 2.0

    def curvature_per_m(self, steering: ArrayLike) -> Floats:
        return np.asarray(np.tan(np.multiply(steering, self.full_lock_rad)) / self.wheelbase_m)

    def steering_for(self, curvature_per_m: ArrayLike) -> Floats:
        wheel_rad = np.arctan(np.multiply(curvature_per_m, self.wheelbase_m))
        return np.asarray(np.clip(wheel_rad / self.full_lock_rad, -1, 1))

    def steering_toward(self, right_m: ArrayLike, ahead_m: ArrayLike) -> Floats:
        """Pure pursuit: the steering whose arc passes through a point."""
        distance_squared = np.maximum(np.square(right_m) + np.square(ahead_m), 1e-6)
        return self.steering_for(np.multiply(2, right_m) / distance_squared)


SIMULATOR_CAR = Car()
