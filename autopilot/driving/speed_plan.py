"""How fast to go, by the road ahead or else by the wheel, and how hard to steer at that speed."""

import math

import numpy as np

from autopilot.preprocessing.arrays import Floats
from autopilot.preprocessing.geometry.car import SIMULATOR_CAR
from autopilot.preprocessing.geometry.road_ahead import ENDS_M, RoadAhead

_GENTLE_STEERING = 0.1
_SLOWING_AT_FULL_LOCK = 0.5
_GRIP_MPS2 = 12.0  # The most that people hold sideways in the simulator.
_SIDEWAYS_MPS2 = 11.5  # The rest of the grip is for the steering's corrections.
_SHARE_PAST_GRIP = 0.3  # With none, a car that has misjudged a bend runs off the road.
_LIFT_MPS2, _BRAKING_MPS2 = 7.0, 3.0
_REACTION_M = 4.0  # The car goes this far before the brakes have answered.
_ROOM_M = np.maximum(ENDS_M[:-1] - _REACTION_M, 0)


def speed_to_slow_from(demand_s2_per_m2: Floats, room_m: Floats) -> Floats:
    """The fastest from which the car can brake for each place ahead, along the last axis.

    A place's demand is one over the square of the speed that it allows.
    """
    squares = 1 / np.maximum(demand_s2_per_m2, 1e-4) + 2 * _BRAKING_MPS2 * room_m
    return np.asarray(np.sqrt(squares.min(axis=-1)))


def speed_for_road(road: RoadAhead, steering: float, cruise_mps: float) -> float:
    """The fastest that the wheel allows, and from which the car can slow for all that it sees."""
    demand_s2_per_m2 = np.maximum(
        road.tightness_per_m / _SIDEWAYS_MPS2, road.crests_per_m / _LIFT_MPS2
    )
    ahead_mps = float(speed_to_slow_from(demand_s2_per_m2, _ROOM_M))
    turning_per_m = max(abs(float(SIMULATOR_CAR.curvature_per_m(steering))), 1e-4)
    return min(cruise_mps, ahead_mps, math.sqrt(_GRIP_MPS2 / turning_per_m))


def eased_to_grip(steering: float, speed_mps: float) -> float:
    """While the brakes take the speed down, the wheel turns little further than the tyres hold."""
    held = float(SIMULATOR_CAR.steering_for(_GRIP_MPS2 / max(speed_mps, 1) ** 2))
    excess = max(abs(steering) - held, 0)
    return steering - math.copysign((1 - _SHARE_PAST_GRIP) * excess, steering)


def speed_for_steering(steering: float, cruise_mps: float) -> float:
    sharpness = max(abs(steering) - _GENTLE_STEERING, 0) / (1 - _GENTLE_STEERING)
    return cruise_mps * (1 - _SLOWING_AT_FULL_LOCK * sharpness)
