"""What the world knows at a frame, and a pilot does not: the place, the road, and what to do."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from autopilot.driving.pilot import Command
from autopilot.driving.speed_control import steady_throttle
from autopilot.driving.speed_plan import speed_to_slow_from
from autopilot.preprocessing.arrays import Floats
from autopilot.preprocessing.geometry.car import SIMULATOR_CAR
from autopilot.preprocessing.geometry.road_ahead import ENDS_M, SPAN_M, RoadAhead
from autopilot.worlds.circuits.placing import Place
from autopilot.worlds.circuits.road import STEP_M, Road
from autopilot.worlds.circuits.vehicle import DRAG_PER_S, GRAVITY_MPS2, Pose

ROAD_AHEAD_M = np.arange(5, 41, 5.0)  # The first is the point that the expert steers for.
_SIDEWAYS_MPS2, _LIFT_MPS2 = 10.0, 0.8 * GRAVITY_MPS2
_PLANNED_M = np.arange(0, 35, STEP_M)  # Enough to stop in, from the top speed.


class Truth(NamedTuple):
    pose: Pose
    place: Place
    road_ahead_m: Floats  # The road's middle, ROAD_AHEAD_M on: right, up and ahead of the car.
    expert: Command  # A label. It need not be what was driven.


def road_ahead(road: Road, places: Sequence[Place]) -> RoadAhead:
    """What the network is to say at each place."""
    along_m, offset_m, heading_rad = np.transpose(places)
    laps, ends_m = np.divmod(along_m[:, None] + ENDS_M, road.length_m)
    yaw_rad = np.interp(ends_m, road.along_m, road.yaw_rad)
    yaw_rad += laps * (road.yaw_rad[-1] - road.yaw_rad[0])
    slope = np.interp(ends_m, road.along_m, road.slope)
    half_width_m = road.half_width_m[road.rows(along_m)]
    bends_per_m = np.diff(yaw_rad) / SPAN_M
    changes = bends_per_m, np.abs(bends_per_m), -np.diff(slope) / SPAN_M
    return RoadAhead(np.column_stack([offset_m, heading_rad, half_width_m, *changes]).astype("f4"))


class Oracle:
    """It has no memory, so it answers for any pose."""

    def __init__(self, road: Road, cruise_mps: float) -> None:
        self._road = road
        demand_s2_per_m2 = np.maximum(
            np.abs(road.curvature_per_m) / _SIDEWAYS_MPS2, road.crest_per_m / _LIFT_MPS2
        )
        ahead = demand_s2_per_m2[road.rows(road.along_m[:, None] + _PLANNED_M)]
        self._speeds_mps = speed_to_slow_from(ahead, _PLANNED_M).clip(max=cruise_mps)

    def truth(self, pose: Pose, place: Place, speed_mps: float) -> Truth:
        road = self._road
        away_m = road.middle_m[road.rows(place.along_m + ROAD_AHEAD_M)] - pose.position_m
        road_ahead_m = away_m @ pose.world_from_car
        steering = float(SIMULATOR_CAR.steering_toward(*road_ahead_m[0, ::2]))
        target_mps = float(self._speeds_mps[road.rows(place.along_m)])
        load_mps2 = GRAVITY_MPS2 * math.sin(pose.pitch_rad) + DRAG_PER_S * speed_mps
        throttle = steady_throttle(speed_mps, target_mps, load_mps2)
        return Truth(pose, place, road_ahead_m, Command(steering, throttle, target_mps))
