"""The simulator's car: its steering, lag, top speed, braking and reversing."""

import math
from dataclasses import dataclass

from autopilot.preprocessing.geometry.car import (
    BRAKE_REVERSES_BELOW_MPS,
    DRIVE_MPS2,
    MPS_PER_MPH,
    PHYSICS_STEP_S,
    REVERSE_MPS2,
    SIMULATOR_CAR,
)

_TOP_SPEED_MPS = 30.19 * MPS_PER_MPH
_DRAG_PER_S = 0.11
_BRAKE_MPS2 = 228.0  # What the torque of the whole pedal could hold, were there no skidding.
_STEERING_LAG_S = 0.07
_GRAVITY_MPS2 = 9.81


@dataclass(frozen=True)
class Pose:
    """Of the rear axle. Yaw is clockwise from north."""

    east_m: float = 0.0
    north_m: float = 0.0
    yaw_rad: float = 0.0


def _grip_mps2(brake: float) -> float:
    """The brakes bite at once, and then the tyres set the limit."""
    return min(2.2 + 6 * brake, 6.5)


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
        engine_mps2 = DRIVE_MPS2 * max(self.throttle, 0.0)
        # As in the simulator, a slow car keeps its last brake until the pedal is pressed again.
        if self.velocity_mps > BRAKE_REVERSES_BELOW_MPS:
            self.held_brake = brake
        elif brake:
            self.held_brake, engine_mps2 = 0.0, -REVERSE_MPS2 * brake
        # Both torques act on the wheel, so only what is left of the greater reaches the road.
        holding_mps2 = _BRAKE_MPS2 * self.held_brake
        cancelled_mps2 = min(holding_mps2, abs(engine_mps2))
        holding_mps2 -= cancelled_mps2
        if self.velocity_mps:
            holding_mps2 = min(holding_mps2, _grip_mps2(self.held_brake))
        push_mps2 = engine_mps2 - cancelled_mps2 - _GRAVITY_MPS2 * slope
        free_mps = (
            self.velocity_mps + (push_mps2 - _DRAG_PER_S * self.velocity_mps) * PHYSICS_STEP_S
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
