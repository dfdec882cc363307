"""The streaks that a warp leaves where the camera saw nothing, without the warp.

They then say nothing of the steering, so a network learns to look past them: in its own warped
views, and in a replay.
"""

import functools

import cv2
import numpy as np

from autopilot.preprocessing.arrays import Floats, Pixels
from autopilot.preprocessing.geometry.camera import Camera, Side
from autopilot.preprocessing.geometry.warp import Warp, source_maps
from autopilot.preprocessing.transform import Transform

_OFFSETS_M, _YAWS_RAD = np.linspace(-1.8, 1.8, 7), np.linspace(-0.5, 0.5, 15)


class Smear:
    def __init__(self, camera: Camera, transform: Transform) -> None:
        self._warp, self._rows = Warp(camera), transform.rows
        self._map = functools.cache(self._there_and_back)

    def __call__(self, images: Pixels, rng: np.random.Generator) -> Pixels:
        size = images.shape[2:0:-1]
        poses = zip(
            *(rng.choice(each, len(images)) for each in (_OFFSETS_M, _YAWS_RAD)), strict=True
        )
        maps = (self._map(size, *pose) for pose in poses)
        return np.stack(
            [
                cv2.remap(image, each, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
                for image, each in zip(images, maps, strict=True)
            ]
        )

    def _there_and_back(self, size: tuple[int, int], offset_m: float, yaw_rad: float) -> Floats:
        """Each pixel's place after going to a camera at that pose, kept in its frame, and back."""
        camera, (top, bottom) = self._warp.camera, self._rows
        sky, ground = self._warp.source_from_view(Side.CENTER, offset_m, yaw_rad)
        rays = camera.rays(self._rows, size).reshape(3, -1)
        pixels = camera.image_from_car @ np.where(rays[1] < 0, ground @ rays, sky @ rays)
        seen = np.linalg.solve(
            camera.image_from_car, [*source_maps(camera, pixels), np.ones(rays.shape[1])]
        )
        is_bonnet = (
            np.linspace(top, bottom, size[1], endpoint=False).repeat(size[0]) >= camera.bonnet_row
        )
        back = np.where(seen[1] < 0, np.linalg.solve(ground, seen), np.linalg.solve(sky, seen))
        back = np.where(is_bonnet, rays, back)
        u, v, depth = camera.image_from_car @ back
        places = np.stack([u, v], axis=-1) / np.maximum(depth, 1e-3)[:, None] + (0.5, 0.5 - top)
        places = places * size / (camera.size[0], bottom - top) - 0.5
        return np.asarray(places.reshape(*size[::-1], 2), np.float32)
