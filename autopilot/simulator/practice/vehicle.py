"""The simulator's car: its steering, lag, top speed, braking and reversing."""

import math
from dataclasses import dataclass

from preprocessing.geometry.car import (
    BRAKE_REVERSES_BELOW_MPS,
    DRIVE_MPS2,
    MPS_PER_MPH,
    SIMULATOR_CAR,
)

PHYSICS_STEP_S = 0.02
_TOP_SPEED_MPS = 30.19 * MPS_PER_MPH
_DRAG_PER_S = 0.11
_REVERSE_MPS2 = 1.7
_STEERING_LAG_S = 0.07
_GRAVITY_MPS2 = 9.81


@dataclass(frozen=True)
class Pose:
    """Of the rear axle. Yaw is clockwise from north."""

    east_m: float = 0.0
    north_m: float = 0.0
    yaw_rad: float = 0.0


def _braking_mps2(brake: float) -> float:
    """The brakes bite at once, and then the tyres' grip sets the limit."""
    return min(228 * brake, 2.2 + 6 * brake, 6.5)


@dataclass
class Vehicle:
    pose: Pose = Pose()
    velocity_mps: float = 0.0  # Negative in reverse.
    steering: float = 0.0
    throttle: float = 0.0
    wheel: float = 0.0  # Follows the steering, a little late.
    held_brake: float = 0.0

    def step(self, slope: float) -> None:
        brake = max(-self.throttle, 0.0)
        push_mps2 = DRIVE_MPS2 * max(self.throttle, 0.0) - _GRAVITY_MPS2 * slope
        # As in the simulator, a slow car keeps its last brake until the pedal is pressed again.
        if self.velocity_mps > BRAKE_REVERSES_BELOW_MPS:
            self.held_brake = brake
        elif brake:
            self.held_brake = 0.0
            push_mps2 -= _REVERSE_MPS2 * brake
        free_mps = (
            self.velocity_mps + (push_mps2 - _DRAG_PER_S * self.velocity_mps) * PHYSICS_STEP_S
        )
        # At a standstill the whole torque of the brake holds, with no skidding to limit it.
        holding_mps2 = (
            _braking_mps2(self.held_brake) if self.velocity_mps else 228 * self.held_brake
        )
        speed_mps = max(abs(free_mps) - holding_mps2 * PHYSICS_STEP_S, 0.0)
        self.velocity_mps = math.copysign(min(speed_mps, _TOP_SPEED_MPS), free_mps)

        self.wheel += (self.steering - self.wheel) * -math.expm1(-PHYSICS_STEP_S / _STEERING_LAG_S)
        step_m = self.velocity_mps * PHYSICS_STEP_S
        turn_rad = step_m * float(SIMULATOR_CAR.curvature_per_m(self.wheel))
        midway_rad = self.pose.yaw_rad + turn_rad / 2
        self.pose = Pose(
            self.pose.east_m + step_m * math.sin(midway_rad),
            self.pose.north_m + step_m * math.cos(midway_rad),
            self.pose.yaw_rad + turn_rad,
        )
