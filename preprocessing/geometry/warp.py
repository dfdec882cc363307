"""The view from a nearby pose, made from a recorded frame.

What lies below the horizon is taken for flat ground, and what lies above it for infinitely far.
"""

import math

import cv2
import numpy as np

from autopilot.preprocessing.arrays import Floats, Pixels
from autopilot.preprocessing.geometry.camera import Camera, Side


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
        self._car_from_image = np.linalg.inv(camera.image_from_car)
        is_sky = camera.nearness(camera.rays()) == 0
        # The camera is rolled, so a few rows hold both sky and ground.
        self._first_ground_row = int(is_sky.all(axis=1).sum())
        self._is_sky = is_sky[: is_sky.any(axis=1).sum()].astype(np.uint8)

    def lens_offset_m(self, offset_m: float, yaw_rad: float) -> float:
        """How far right of the recorded centre camera the moved one is."""
        return offset_m + self.camera.ahead_m * math.sin(yaw_rad)

    def view(
        self, frame: Pixels, side: Side, offset_m: float, yaw_rad: float, bonnet_from: Pixels
    ) -> Pixels:
        """Warp `side`'s frame to a car whose rear axle is `offset_m` right and turned `yaw_rad`."""
        for_sky, for_ground = self.source_from_view(side, offset_m, yaw_rad)
        view = bonnet_from.copy()
        ground = slice(self._first_ground_row, self.camera.bonnet_row)
        view[ground] = self._warp_rows(frame, for_ground, ground)
        sky = slice(0, len(self._is_sky))
        cv2.copyTo(self._warp_rows(frame, for_sky, sky), self._is_sky, view[sky])
        return view

    def source_from_view(
        self, side: Side, offset_m: float, yaw_rad: float
    ) -> tuple[Floats, Floats]:
        """What takes the moved camera's rays to `side`'s: for the sky, and for the ground."""
        cos, sin = math.cos(yaw_rad), math.sin(yaw_rad)
        right_m = self.lens_offset_m(offset_m, yaw_rad) - self.camera.offsets_m[side]
        ahead_m = self.camera.ahead_m * (cos - 1)
        turned = np.array([[cos, 0, sin], [0, 1, 0], [-sin, 0, cos]])
        return turned, turned + np.outer((right_m, 0, ahead_m), (0, -1 / self.camera.height_m, 0))

    def _warp_rows(self, frame: Pixels, source_from_view: Floats, rows: slice) -> Pixels:
        homography = self.camera.image_from_car @ source_from_view @ self._car_from_image
        homography[:, 2] += homography[:, 1] * rows.start
        return cv2.warpPerspective(
            frame[: self.camera.bonnet_row],
            homography,
            (self.camera.size[0], rows.stop - rows.start),
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REPLICATE,
        )
