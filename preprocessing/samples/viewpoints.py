"""Made-up situations near a recorded one: another pose, on a road that bends, climbs or banks.

A situation says where each input pixel lies on the recorded road, and how to steer from there.
"""

from dataclasses import dataclass

import numpy as np

from autopilot.preprocessing.arrays import Floats
from autopilot.preprocessing.geometry.camera import Camera
from autopilot.preprocessing.geometry.car import Car
from autopilot.preprocessing.geometry.path import rotate

_FARTHEST_M = 60.0
_OUT_OF_SIGHT_M = 2 * _FARTHEST_M
_LARGEST_RADIUS_M = 2000.0


@dataclass(frozen=True)
class Spread:
    """Standard deviations of what is drawn."""

    offset_m: float = 0.0
    yaw_rad: float = 0.0
    pitch_rad: float = 0.0
    roll_rad: float = 0.0
    bend_per_m: float = 0.0
    hill_per_m: float = 0.0
    twist_per_m: float = 0.0  # How fast the road's banking changes.


@dataclass(frozen=True)
class Ground:
    """Each pixel's point (situations x pixels) in the frame of the recorded car."""

    right_m: Floats
    ahead_m: Floats
    up_m: Floats  # Above 0 past the last visible ground, where a backdrop is taken to stand.
    nearness: Floats

    def across_m(self, curve: Floats) -> Floats:
        """How far right of each situation's path (see PathsAhead.curve) each point lies."""
        square, cube = curve.astype(np.float32).T[:, :, None]
        ahead_m = np.clip(self.ahead_m, 0, _FARTHEST_M)
        fitted_m = np.minimum(ahead_m, 30)  # Further on, the cubic would swing about.
        return np.asarray(self.right_m - (square + cube * fitted_m) * fitted_m * ahead_m)

    def pixels(self, camera: Camera, lens_right_m: Floats) -> Floats:
        """Homogeneous pixels (situations x 3 x pixels) in the cameras at the given offsets."""
        from_lens = [
            self.right_m - lens_right_m[:, None].astype(np.float32),
            self.up_m - np.float32(camera.height_m),
            self.ahead_m - np.float32(camera.ahead_m),
        ]
        return np.asarray(camera.image_from_car.astype(np.float32) @ np.stack(from_lens, axis=1))


@dataclass(frozen=True)
class Situations:
    """Each field is a column, with a row for each situation."""

    offset_m: Floats
    yaw_rad: Floats
    pitch_rad: Floats
    roll_rad: Floats
    hill_per_m: Floats
    twist_per_m: Floats
    bend_side: Floats
    bend_radius_m: Floats
    bend_start_m: Floats
    mirror: Floats  # -1 mirrors the world and not the image, since the camera is not level.

    @classmethod
    def draw(cls, count: int, spread: Spread, rng: np.random.Generator) -> "Situations":
        def normal(deviation: float) -> Floats:
            return np.clip(rng.standard_normal((count, 1), np.float32), -2.5, 2.5) * deviation

        def either_sign() -> Floats:
            return rng.choice(np.array([-1, 1], np.float32), (count, 1))

        first_bend_m = 0 if spread.bend_per_m else _OUT_OF_SIGHT_M
        return cls(
            offset_m=normal(spread.offset_m),
            yaw_rad=normal(spread.yaw_rad),
            pitch_rad=normal(spread.pitch_rad),
            roll_rad=normal(spread.roll_rad),
            hill_per_m=normal(spread.hill_per_m),
            twist_per_m=normal(spread.twist_per_m),
            bend_side=either_sign(),
            bend_radius_m=1 / np.maximum(np.abs(normal(spread.bend_per_m)), 1 / _LARGEST_RADIUS_M),
            bend_start_m=np.maximum(rng.random((count, 1), np.float32) * 24 - 12, first_bend_m),
            mirror=either_sign(),
        )

    @classmethod
    def unmoved(cls) -> "Situations":
        """The one situation that was recorded."""
        zero, one = np.zeros((1, 1), np.float32), np.ones((1, 1), np.float32)
        straight_on = one, one * _LARGEST_RADIUS_M, one * _OUT_OF_SIGHT_M
        return cls(zero, zero, zero, zero, zero, zero, *straight_on, mirror=one)

    def steering(self, car: Car, aim_right_m: Floats, aim_ahead_m: Floats) -> Floats:
        """Pure pursuit of points on the recorded path, once the road is bent and the car moved."""
        right_m, ahead_m = self._bend(aim_right_m, aim_ahead_m)
        right_m, ahead_m = rotate(right_m - self.offset_m, ahead_m, -self.yaw_rad)
        return np.asarray(car.steering_toward(right_m * self.mirror, ahead_m).mean(axis=1))

    def ground(self, camera: Camera, rays: Floats) -> Ground:
        x, y, z = rays.reshape(3, 1, -1)
        y = y + self.pitch_rad * z + self.roll_rad * x  # Both angles are small.
        height_m = np.float32(camera.height_m)
        # The road's height is hill * z^2 / 2 + twist * x * z: a ray meets it at a quadratic's root.
        lift = self.hill_per_m * (z * z) + self.twist_per_m * (2 * x * z)
        nearness = (np.sqrt(np.maximum(y * y + 2 * height_m * lift, 0)) - y) / (2 * height_m)
        crest = np.sqrt(np.maximum(-lift, 0) / (2 * height_m))
        nearness = np.maximum(nearness, np.maximum(crest, np.float32(1 / _FARTHEST_M)))
        reach = 1 / nearness
        right_m, ahead_m = rotate(
            x * reach * self.mirror, z * reach + np.float32(camera.ahead_m), self.yaw_rad
        )
        right_m, ahead_m = self._unbend(right_m + self.offset_m, ahead_m)
        return Ground(right_m, ahead_m, height_m + (y - lift * reach / 2) * reach, nearness)

    # Length in the bend is measured as 2 R tan(angle / 2), which spares an arctangent per pixel.
    def _bend(self, right_m: Floats, ahead_m: Floats) -> tuple[Floats, Floats]:
        angle_rad = 2 * np.arctan(
            np.maximum(ahead_m - self.bend_start_m, 0) / self.bend_radius_m / 2
        )
        from_centre_m = self.bend_radius_m - self.bend_side * right_m
        return (
            self.bend_side * (self.bend_radius_m - from_centre_m * np.cos(angle_rad)),
            np.minimum(ahead_m, self.bend_start_m) + from_centre_m * np.sin(angle_rad),
        )

    def _unbend(self, right_m: Floats, ahead_m: Floats) -> tuple[Floats, Floats]:
        across_m = self.bend_radius_m - self.bend_side * right_m
        into_bend_m = np.maximum(ahead_m - self.bend_start_m, 0)
        from_centre_m = np.sqrt(across_m * across_m + into_bend_m * into_bend_m)
        along_m = 2 * self.bend_radius_m * into_bend_m / (from_centre_m + across_m + 1e-3)
        return (
            self.bend_side * (self.bend_radius_m - from_centre_m),
            ahead_m - into_bend_m + along_m,
        )
