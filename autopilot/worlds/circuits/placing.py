"""Between a car's pose in the world, and its place on the road."""

import math
from typing import NamedTuple

from autopilot.preprocessing.geometry.car import SIMULATOR_CAR
from autopilot.worlds.circuits.road import Road
from autopilot.worlds.circuits.vehicle import Pose

_TO_MIDDLE_M, _TO_SIDE_M = SIMULATOR_CAR.to_middle_m, SIMULATOR_CAR.width_m / 2


class Place(NamedTuple):
    """Of the car's middle."""

    along_m: float  # It counts on through the laps.
    offset_m: float = 0.0  # Right of the road's middle.
    heading_rad: float = 0.0  # Right of the road's direction.


def place_of(road: Road, pose: Pose, near_m: float) -> Place:
    along_m, offset_m = road.locate(*pose.ahead(_TO_MIDDLE_M), near_m)
    heading_rad = math.remainder(pose.yaw_rad - road.at(along_m).yaw_rad, math.tau)
    return Place(along_m, offset_m, heading_rad)


def pose_at(road: Road, place: Place) -> Pose:
    """With all four wheels on the road."""
    section = road.at(place.along_m)
    middle = Pose(
        section.east_m + place.offset_m * math.cos(section.yaw_rad),
        section.north_m - place.offset_m * math.sin(section.yaw_rad),
        section.yaw_rad + place.heading_rad,
    )
    cos, sin = math.cos(place.heading_rad), math.sin(place.heading_rad)
    # The inside of a bend is shorter, and so steeper.
    stretch = 1 / max(1 - section.curvature_per_m * place.offset_m, 0.3)

    def height_m(ahead_m: float, right_m: float) -> float:
        along_m = place.along_m + (ahead_m * cos - right_m * sin) * stretch
        return road.height_m(along_m, place.offset_m + ahead_m * sin + right_m * cos)

    rear_m, front_m = height_m(-_TO_MIDDLE_M, 0), height_m(_TO_MIDDLE_M, 0)
    pitch_rad = math.atan2(front_m - rear_m, 2 * _TO_MIDDLE_M)
    roll_rad = math.atan2(height_m(0, _TO_SIDE_M) - height_m(0, -_TO_SIDE_M), 2 * _TO_SIDE_M)
    return Pose(*middle.ahead(-_TO_MIDDLE_M), middle.yaw_rad, rear_m, pitch_rad, roll_rad)
