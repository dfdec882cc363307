"""The simulator's car: its steering, lag, top speed, braking, reversing and flight."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from autopilot.preprocessing.arrays import Floats
from autopilot.preprocessing.geometry.car import (
    BRAKE_REVERSES_BELOW_MPS,
    DRIVE_MPS2,
    MPS_PER_MPH,
    PHYSICS_STEP_S,
    REVERSE_MPS2,
    SIMULATOR_CAR,
)

_TOP_SPEED_MPS = 30.19 * MPS_PER_MPH
DRAG_PER_S = 0.11
_BRAKE_MPS2 = 228.0  # What the torque of the whole pedal could hold, were there no skidding.
_STEERING_LAG_S = 0.07
GRAVITY_MPS2 = 9.81
_DOWNFORCE_PER_S = 0.1
_SUSPENSION_M = 0.1  # How far the body can rise before the wheels follow it off the road.


class Pose(NamedTuple):
    """Of the road under the rear axle."""

    east_m: float = 0.0
    north_m: float = 0.0
    yaw_rad: float = 0.0  # Clockwise from north.
    height_m: float = 0.0
    pitch_rad: float = 0.0  # Nose up.
    roll_rad: float = 0.0  # Right side up.

    @property
    def position_m(self) -> tuple[float, float, float]:
        return self.east_m, self.height_m, self.north_m

    @property
    def world_from_car(self) -> Floats:
        cos_yaw, sin_yaw = math.cos(self.yaw_rad), math.sin(self.yaw_rad)
        cos_pitch, sin_pitch = math.cos(self.pitch_rad), math.sin(self.pitch_rad)
        cos_roll, sin_roll = math.cos(self.roll_rad), math.sin(self.roll_rad)
        yawed = np.array([[cos_yaw, 0, sin_yaw], [0, 1, 0], [-sin_yaw, 0, cos_yaw]])
        pitched = np.array([[1, 0, 0], [0, cos_pitch, sin_pitch], [0, -sin_pitch, cos_pitch]])
        rolled = np.array([[cos_roll, -sin_roll, 0], [sin_roll, cos_roll, 0], [0, 0, 1]])
        return np.asarray(yawed @ pitched @ rolled)

    def ahead(self, distance_m: float) -> tuple[float, float]:
        """East and north of a point on the car's middle line."""
        return (
            self.east_m + distance_m * math.sin(self.yaw_rad),
            self.north_m + distance_m * math.cos(self.yaw_rad),
        )


def _middle_height_m(pose: Pose) -> float:
    return pose.height_m + SIMULATOR_CAR.to_middle_m * math.sin(pose.pitch_rad)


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
    climb_mps: float = 0.0
    in_the_air: bool = False

    def step(self, slope: float) -> None:
        """Move for PHYSICS_STEP_S. `slope` is the rise for each metre driven."""
        self.wheel += (self.steering - self.wheel) * -math.expm1(-PHYSICS_STEP_S / _STEERING_LAG_S)
        turn_rad = 0.0
        if not self.in_the_air:
            self._work_pedals(slope)
            curvature_per_m = float(SIMULATOR_CAR.curvature_per_m(self.wheel))
            turn_rad = self.velocity_mps * PHYSICS_STEP_S * curvature_per_m
        step_m = self.velocity_mps * PHYSICS_STEP_S * math.sqrt(1 - slope**2)
        midway = self.pose._replace(yaw_rad=self.pose.yaw_rad + turn_rad / 2)
        self.pose = Pose(*midway.ahead(step_m), self.pose.yaw_rad + turn_rad, *self.pose[3:])

    def put_down(self, resting: Pose) -> None:
        self.pose, self.in_the_air = resting, False
        self.climb_mps = self.velocity_mps * math.sin(resting.pitch_rad)

    def settle(self, resting: Pose) -> None:
        """Follow the road as far as gravity can. `resting` is the pose on all four wheels."""
        lost_mps = (GRAVITY_MPS2 + _DOWNFORCE_PER_S * abs(self.velocity_mps)) * PHYSICS_STEP_S
        self.climb_mps -= lost_mps
        # The body's middle is what flies; the axles swing about it.
        road_m, middle_m = _middle_height_m(resting), _middle_height_m(self.pose)
        clearance_m = middle_m + (self.climb_mps + lost_mps / 2) * PHYSICS_STEP_S - road_m
        if clearance_m <= 0:
            self.put_down(resting)
            return
        self.in_the_air = clearance_m > _SUSPENSION_M
        tilted = self.pose if self.in_the_air else resting
        rise_m = road_m + clearance_m - _middle_height_m(tilted)
        self.pose = tilted._replace(height_m=tilted.height_m + rise_m)

    def _work_pedals(self, slope: float) -> None:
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
        push_mps2 = engine_mps2 - cancelled_mps2 - GRAVITY_MPS2 * slope
        free_mps = self.velocity_mps + (push_mps2 - DRAG_PER_S * self.velocity_mps) * PHYSICS_STEP_S
        speed_mps = max(abs(free_mps) - holding_mps2 * PHYSICS_STEP_S, 0.0)
        self.velocity_mps = math.copysign(min(speed_mps, _TOP_SPEED_MPS), free_mps)
