"""The view from a nearby pose, made from a recorded frame.

What lies below the horizon is taken for flat ground, and what lies above it for infinitely far.
"""

import math

import cv2
import numpy as np

from preprocessing.arrays import Floats, Pixels
from preprocessing.geometry.camera import Camera, Side


def source_maps(camera: Camera, homogeneous_px: Floats, scale: float = 1) -> tuple[Floats, Floats]:
    """cv2.remap's maps for pixels (... x 3 x n) of a frame at `scale`, clear of the bonnet."""
    inverse_depth = np.float32(scale) / np.maximum(homogeneous_px[..., 2, :], np.float32(1e-3))
    maps = []
    for axis, extent_px in enumerate((camera.size[0], camera.bonnet_row)):
        position = homogeneous_px[..., axis, :] * inverse_depth + np.float32((scale - 1) / 2)
        # Clamping here is three times as fast as OpenCV's own border handling.
        maps.append(position.clip(0, int(extent_px * scale) - 1.05, out=position))
    return maps[0], maps[1]


class Warp:
    """Makes full frames as the centre camera would see them from beside the recorded car."""

    def __init__(self, camera: Camera) -> None:
        self.camera = camera
        rays = camera.rays(rows=(0, camera.bonnet_row))
        self._shape = rays.shape[1:]
        self._points = np.concatenate([rays, camera.nearness(rays)[None]]).reshape(4, -1)

    def lens_offset_m(self, offset_m: float, yaw_rad: float) -> float:
        """How far right of the recorded centre camera the moved one is."""
        return offset_m + self.camera.ahead_m * math.sin(yaw_rad)

    def view(
        self, frame: Pixels, side: Side, offset_m: float, yaw_rad: float, bonnet_from: Pixels
    ) -> Pixels:
        """Warp `side`'s frame to a car whose rear axle is `offset_m` right and turned `yaw_rad`."""
        cos, sin = math.cos(yaw_rad), math.sin(yaw_rad)
        right_m = self.lens_offset_m(offset_m, yaw_rad) - self.camera.offsets_m[side]
        ahead_m = self.camera.ahead_m * (cos - 1)
        source_from_view = np.array([[cos, 0, sin, right_m], [0, 1, 0, 0], [-sin, 0, cos, ahead_m]])
        image_from_view = (self.camera.image_from_car @ source_from_view).astype(np.float32)
        u, v = source_maps(self.camera, image_from_view @ self._points)
        road = cv2.remap(frame, u.reshape(self._shape), v.reshape(self._shape), cv2.INTER_LINEAR)
        return np.concatenate([road, bonnet_from[self.camera.bonnet_row :]])
