"""The car as a bicycle model."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from autopilot.preprocessing.arrays import Floats

MPS_PER_MPH = 0.44704
PHYSICS_STEP_S = 0.02
# Below this speed the simulator's brake pedal drives the car backwards.
BRAKE_REVERSES_BELOW_MPS = 5 * MPS_PER_MPH
DRIVE_MPS2 = 5.45  # At full throttle, fitted to real logs.
REVERSE_MPS2 = 1.7  # What the whole brake pedal gives a slow car.


@dataclass(frozen=True)
class Car:
    wheelbase_m: float = 2.87
    full_lock_rad: float = math.radians(25)
    width_m: float = 2.0
    steering_ratio: float = 1.0

    @property
    def to_middle_m(self) -> float:
        """From the rear axle."""
        return self.wheelbase_m / 2

    @property
    def wheel_lock_rad(self) -> float:
        return self.full_lock_rad * self.steering_ratio

    def steering_from_wheel(self, left_rad: ArrayLike) -> Floats:
        """ROS gives the steering wheel's angle, positive to the left."""
        return np.asarray(np.clip(np.divide(left_rad, -self.wheel_lock_rad), -1, 1))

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
UDACITY_CAR = Car(wheelbase_m=2.8498, full_lock_rad=8.2 / 14.8, steering_ratio=14.8)
