"""Made-up poses near a recorded one: where each pixel then lies on the road, and how to steer."""

from dataclasses import dataclass

import numpy as np

from autopilot.preprocessing.arrays import Flags, Floats, Indices
from autopilot.preprocessing.geometry.camera import Camera
from autopilot.preprocessing.geometry.car import Car
from autopilot.preprocessing.geometry.path import rotate
from autopilot.preprocessing.geometry.road_ahead import RoadAhead
from autopilot.preprocessing.samples.augmentation import Viewpoints

_FARTHEST_M = 60.0


@dataclass(frozen=True)
class Ground:
    """Each pixel's point (poses x pixels) in the frame of the recorded car."""

    right_m: Floats
    ahead_m: Floats
    up_m: Floats  # Above 0 past the last visible ground, where a backdrop is taken to stand.

    def across_m(self, curve: Floats) -> Floats:
        """How far right of each pose's path (see PathsAhead.curve) each point lies."""
        square, cube = curve.astype(np.float32).T[:, :, None]
        return np.asarray(self.right_m - (square + cube * self.ahead_m) * self.ahead_m**2)

    def pixels(self, camera: Camera, lens_right_m: Floats) -> Floats:
        """Homogeneous pixels (poses x 3 x pixels) in the cameras at the given offsets."""
        from_lens = [
            self.right_m - lens_right_m[:, None].astype(np.float32),
            self.up_m - np.float32(camera.height_m),
            self.ahead_m - np.float32(camera.ahead_m),
        ]
        return np.asarray(camera.image_from_car.astype(np.float32) @ np.stack(from_lens, axis=1))


@dataclass(frozen=True)
class Poses:
    """Each field is a column, with a row for each pose."""

    offset_m: Floats
    yaw_rad: Floats
    pitch_rad: Floats
    roll_rad: Floats
    mirror: Floats  # -1 mirrors the world and not the image, since the camera is not level.

    @classmethod
    def draw(
        cls,
        lens_right_m: Floats,
        has_sides: Flags,
        is_mirrored: Flags,
        spread: Viewpoints,
        rng: np.random.Generator,
    ) -> "Poses":
        """Each is near the camera that it is warped from."""
        shape = len(is_mirrored), 1
        offset_m = np.where(has_sides, spread.offset_m, spread.one_camera_offset_m)[:, None]
        deviations = offset_m, spread.yaw_rad, spread.pitch_rad, spread.roll_rad
        moves = [rng.standard_normal(shape).clip(-2.5, 2.5) * n for n in deviations]
        moves[0] += lens_right_m[:, None]
        return cls(*np.array([*moves, np.where(is_mirrored[:, None], -1, 1)], np.float32))

    @classmethod
    def unmoved(cls) -> "Poses":
        """The one pose that was recorded."""
        zero = np.zeros((1, 1), np.float32)
        return cls(zero, zero, zero, zero, mirror=zero + 1)

    def take(self, poses: Indices) -> "Poses":
        return Poses(*(column[poses] for column in vars(self).values()))

    def steering(self, car: Car, aim_right_m: Floats, aim_ahead_m: Floats) -> Floats:
        """Pure pursuit of points on the recorded path."""
        right_m, ahead_m = rotate(aim_right_m - self.offset_m, aim_ahead_m, -self.yaw_rad)
        return np.asarray(car.steering_toward(right_m * self.mirror, ahead_m).mean(axis=1))

    def road_ahead(self, line: Floats, bends_per_m: Floats) -> RoadAhead:
        offset_m, yaw_rad = ((each * self.mirror).ravel() for each in (self.offset_m, self.yaw_rad))
        return RoadAhead.along_path(line, offset_m, yaw_rad, bends_per_m * self.mirror)

    def ground(self, camera: Camera, rays: Floats) -> Ground:
        x, y, z = rays.reshape(3, 1, -1)
        y = y + self.pitch_rad * z + self.roll_rad * x  # Both angles are small.
        height_m = np.float32(camera.height_m)
        reach = 1 / np.maximum(-y / height_m, np.float32(1 / _FARTHEST_M))
        right_m, ahead_m = rotate(
            x * reach * self.mirror, z * reach + np.float32(camera.ahead_m), self.yaw_rad
        )
        return Ground(right_m + self.offset_m, ahead_m, height_m + y * reach)
