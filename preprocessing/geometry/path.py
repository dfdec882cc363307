"""Poses on the ground, and the path that dead reckoning draws through them."""

from dataclasses import dataclass

import numpy as np

from autopilot.preprocessing.arrays import Floats, Indices

# The distances along a path that the car aims at. Their mean steering is the label.
AIM_M = np.array([6.0, 8.0, 10.0])


def rotate(right_m: Floats, ahead_m: Floats, yaw_rad: Floats | float) -> tuple[Floats, Floats]:
    """Take a point seen by a car that has turned by `yaw_rad` to the frame before the turn."""
    cos, sin = np.cos(yaw_rad), np.sin(yaw_rad)
    return right_m * cos + ahead_m * sin, ahead_m * cos - right_m * sin


@dataclass(frozen=True)
class Route:
    """The rear axle's pose at each row of one unbroken stretch, starting at the origin."""

    distance_m: Floats
    right_m: Floats
    ahead_m: Floats
    yaw_rad: Floats

    @classmethod
    def dead_reckon(cls, time_s: Floats, speed_mps: Floats, curvature_per_m: Floats) -> "Route":
        def running_total(steps: Floats) -> Floats:
            return np.concatenate([[0.0], np.cumsum(steps)])

        step_m = np.diff(time_s) * speed_mps[:-1]
        yaw_rad = running_total(step_m * curvature_per_m[:-1])
        midway_rad = (yaw_rad[1:] + yaw_rad[:-1]) / 2
        return cls(
            distance_m=running_total(step_m),
            right_m=running_total(step_m * np.sin(midway_rad)),
            ahead_m=running_total(step_m * np.cos(midway_rad)),
            yaw_rad=yaw_rad,
        )

    @classmethod
    def through(cls, east_m: Floats, north_m: Floats, yaw_rad: Floats) -> "Route":
        """From true poses, whose yaw is clockwise from north."""
        right_m, ahead_m = rotate(east_m - east_m[0], north_m - north_m[0], -yaw_rad[0])
        step_m = np.hypot(np.diff(right_m, prepend=0), np.diff(ahead_m, prepend=0))
        return cls(step_m.cumsum(), right_m, ahead_m, np.unwrap(yaw_rad) - yaw_rad[0])

    def points_ahead(self, rows: Indices, along_m: Floats) -> tuple[Floats, Floats]:
        """Points (rows x distances) further along the route, as the car at each row sees them.

        Past its end the route goes straight on.
        """
        wanted_m = self.distance_m[rows, None] + along_m
        beyond_m = np.maximum(wanted_m - self.distance_m[-1], 0)
        right_m = np.interp(wanted_m, self.distance_m, self.right_m) - self.right_m[rows, None]
        ahead_m = np.interp(wanted_m, self.distance_m, self.ahead_m) - self.ahead_m[rows, None]
        right_m += beyond_m * np.sin(self.yaw_rad[-1])
        ahead_m += beyond_m * np.cos(self.yaw_rad[-1])
        return rotate(right_m, ahead_m, -self.yaw_rad[rows, None])
