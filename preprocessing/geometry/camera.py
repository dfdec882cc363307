"""A pinhole camera on the car, and its two parallel side cameras."""

import math
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property

import numpy as np

from autopilot.preprocessing.arrays import Floats

# Real frames look as if the car's nose were this far up, on the lake and the jungle alike.
STANCE_RAD = math.radians(1.5)


class Side(IntEnum):
    """The three cameras, in the order of the log's columns."""

    CENTER = 0
    LEFT = 1
    RIGHT = 2


@dataclass(frozen=True)
class Camera:
    size: tuple[int, int] = (320, 160)
    focal_px: float = 138.56
    quaternion_xyzw: tuple[float, float, float, float] = (
        0.08286792,
        0.00542134,
        0.009921725,
        0.99649644,
    )
    height_m: float = 1.36
    ahead_m: float = 2.6
    offsets_m: tuple[float, float, float] = (0.0, -0.806, 0.825)
    bonnet_row: int = 136

    @cached_property
    def image_from_car(self) -> Floats:
        """Takes a direction in the car's frame to homogeneous pixel coordinates."""
        x, y, z, w = self.quaternion_xyzw
        cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
        car_from_camera = np.eye(3) + 2 * w * cross + 2 * cross @ cross
        width, height = self.size
        image_from_camera = np.array(
            [[self.focal_px, 0, (width - 1) / 2], [0, -self.focal_px, (height - 1) / 2], [0, 0, 1]]
        )
        return np.asarray(image_from_camera @ car_from_camera.T)

    def nose_up(self) -> "Camera":
        """As it stands over the road. Without this, a warp moves the far ground too far."""
        x, y, z, w = self.quaternion_xyzw
        cos, sin = math.cos(STANCE_RAD / 2), math.sin(STANCE_RAD / 2)
        turned = cos * x - sin * w, cos * y + sin * z, cos * z - sin * y, cos * w + sin * x
        return replace(self, quaternion_xyzw=turned)

    def rays(
        self, rows: tuple[int, int] | None = None, size: tuple[int, int] | None = None
    ) -> Floats:
        """Directions (3 x height x width) of the pixels in `rows`, once resized to `size`."""
        top, bottom = rows or (0, self.size[1])
        width, height = size or (self.size[0], bottom - top)
        u, v = np.meshgrid(
            (np.arange(width) + 0.5) * self.size[0] / width - 0.5,
            (np.arange(height) + 0.5) * (bottom - top) / height - 0.5 + top,
        )
        pixels = np.stack([u, v, np.ones_like(u)])
        return np.tensordot(np.linalg.inv(self.image_from_car), pixels, 1).astype(np.float32)

    def nearness(self, rays: Floats) -> Floats:
        """One over the multiple of each ray that reaches flat ground; 0 above the horizon."""
        return np.asarray(np.maximum(-rays[1], 0) / np.float32(self.height_m))

    def ground_points(self, rays: Floats, farthest_m: float) -> tuple[Floats, Floats]:
        """Where the centre camera's rays meet the road: metres right, and metres ahead."""
        reach = 1 / np.maximum(self.nearness(rays), np.float32(1 / farthest_m))
        return rays[0] * reach, rays[2] * reach + np.float32(self.ahead_m)

    def project_ground(self, right_m: Floats, ahead_m: Floats) -> Floats:
        """The centre camera's pixels (n x 2) for points on the road in front of it."""
        down_m = np.full_like(right_m, -self.height_m)
        u, v, depth = self.image_from_car @ np.stack([right_m, down_m, ahead_m - self.ahead_m])
        return np.stack([u / depth, v / depth], axis=-1)


SIMULATOR_CAMERA = Camera()
