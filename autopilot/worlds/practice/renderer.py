"""Renders the practice track through the simulator's camera, with OpenCV alone."""

import math

import cv2
import numpy as np

from autopilot.preprocessing.arrays import Pixels
from autopilot.preprocessing.geometry.camera import SIMULATOR_CAMERA, Side
from autopilot.worlds.practice.circuit import Circuit
from autopilot.worlds.practice.looks import Look
from autopilot.worlds.practice.painting import (
    MAP_PX_PER_M,
    SKY_HEIGHT_PX,
    SKY_WIDTH_PX,
    paint_map,
    paint_sky,
)
from autopilot.worlds.practice.vehicle import Pose

_FARTHEST_M = 90.0
# Image rows, and how often the map is halved for them: distant ground would shimmer otherwise.
_BANDS = ((54, 65, 3), (65, 71, 2), (71, 84, 1), (84, 160, 0))
_SKY_ROWS = _BANDS[0][1]
_BONNET_RGB = (150, 140, 120)
_BONNET_SHIFT_PX_PER_M = -70


class Renderer:
    def __init__(self, circuit: Circuit, look: Look, seed: int) -> None:
        camera, rng = SIMULATOR_CAMERA, np.random.default_rng(seed)
        self._map = paint_map(circuit, look, rng)
        self._levels = [self._map.pixels]
        for _ in range(_BANDS[0][2]):
            half = cv2.resize(self._levels[-1], None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
            self._levels.append(half)
        self._beyond_map = np.mean(look.verges, axis=0).tolist()
        rays = camera.rays()
        self._ground_m = np.stack(camera.ground_points(rays, _FARTHEST_M), axis=-1)

        self._sky = np.tile(paint_sky(look, rng), (1, 2, 1))
        x, y, z = rays[:, :_SKY_ROWS]
        px_per_rad = np.float32(SKY_WIDTH_PX / (2 * np.pi))
        self._sky_u = (np.arctan2(x, z) + np.float32(np.pi)) * px_per_rad
        self._sky_v = (SKY_HEIGHT_PX - 3 - px_per_rad * y / np.hypot(x, z)).clip(
            0, SKY_HEIGHT_PX - 2
        )
        self._is_sky = (camera.nearness(rays)[:_SKY_ROWS] < 1 / _FARTHEST_M).astype(np.uint8)
        self._bonnets = [_draw_bonnet(offset_m) for offset_m in camera.offsets_m]

    def render(self, pose: Pose, side: Side = Side.CENTER) -> Pixels:
        camera = SIMULATOR_CAMERA
        cos, sin = math.cos(pose.yaw_rad), math.sin(pose.yaw_rad)
        offset_m = camera.offsets_m[side]
        east_m, north_m = (pose.east_m, pose.north_m) - self._map.origin_m
        map_from_car = MAP_PX_PER_M * np.array(
            [[cos, sin, east_m + offset_m * cos], [-sin, cos, north_m - offset_m * sin]]
        )
        frame = np.empty((camera.size[1], camera.size[0], 3), np.uint8)
        for top, bottom, level in _BANDS:
            level_from_car = map_from_car / 2**level
            level_from_car[:, 2] += (1 / 2**level - 1) / 2
            where = cv2.transform(self._ground_m[top:bottom], level_from_car)
            frame[top:bottom] = cv2.remap(
                self._levels[level], where, None, cv2.INTER_LINEAR, borderValue=self._beyond_map
            )
        turned_px = np.float32(pose.yaw_rad / (2 * math.pi) % 1 * SKY_WIDTH_PX)
        sky = cv2.remap(self._sky, self._sky_u + turned_px, self._sky_v, cv2.INTER_LINEAR)
        cv2.copyTo(sky, self._is_sky, frame[:_SKY_ROWS])
        cv2.copyTo(*self._bonnets[side], frame[camera.bonnet_row :])
        return frame


def _draw_bonnet(offset_m: float) -> tuple[Pixels, Pixels]:
    """The pixels and mask of the rows from the bonnet down."""
    width, height = SIMULATOR_CAMERA.size
    bonnet = np.zeros((height - SIMULATOR_CAMERA.bonnet_row, width, 3), np.uint8)
    centre = round(width / 2 + offset_m * _BONNET_SHIFT_PX_PER_M), 62
    for inset_px, light in ((0, 0.9), (3, 1.2), (8, 1.0), (14, 0.35), (17, 0.7)):
        colour = np.multiply(_BONNET_RGB, light).tolist()
        cv2.ellipse(bonnet, centre, (150 - 2 * inset_px, 60 - inset_px), 0, 0, 360, colour, -1)
    return bonnet, np.asarray(bonnet.any(axis=2), np.uint8)
