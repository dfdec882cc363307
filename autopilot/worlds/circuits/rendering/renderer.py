"""What the car's cameras see of a scene."""

import functools
import math
import threading
from collections.abc import Sequence

import cv2
import numpy as np

from autopilot.preprocessing.arrays import Flags, Floats, Indices, Pixels
from autopilot.preprocessing.geometry.camera import SIMULATOR_CAMERA, STANCE_RAD, Side
from autopilot.worlds.circuits.rendering.bonnet import paint_bonnet
from autopilot.worlds.circuits.rendering.packing import pack
from autopilot.worlds.circuits.rendering.rasteriser import rasterise
from autopilot.worlds.circuits.rendering.shader import shade
from autopilot.worlds.circuits.scenery.looks import Sky, Sun
from autopilot.worlds.circuits.scenery.mesh import Mesh
from autopilot.worlds.circuits.vehicle import Pose
from autopilot.worlds.views import BONNET_NEARNESS

_SHADOW_MAP_PX = 2048
_SHADOW_MARGIN_M = 30.0
_SUN_DISTANCE_M = 20_000.0  # It is drawn as a camera is, from so far that its rays are parallel.
_SHADOW_LIFT_M = 0.15  # For cards, whose backs are their fronts.
_BRIGHTEST = 1.5  # Of a slope that faces the sun, against level ground.
_NO_SHADOWS = np.zeros((1, 1), np.float32)
_SKY_RISE = np.linspace(0, 1, 256)  # The sine of the elevation.


class _Scratch(threading.local):
    def __init__(self, triangles: int) -> None:
        self.weights = np.empty((triangles, 3, 3), np.float32)


class Renderer:
    def __init__(self, meshes: Sequence[Mesh], sky: Sky, sun: Sun, road_m: Floats) -> None:
        """Shadows are cast on and around the points of `road_m`."""
        self._meshes, self._road_m = meshes, road_m
        self._triangles = pack(meshes)
        self._chunks_m = self._triangles.chunk_boxes_m.mean(axis=0).T.copy()
        self._scratch = _Scratch(len(self._triangles.vertices))
        overhead = -np.expm1(-_SKY_RISE / sky.depth)[:, None]
        colours = np.asarray(sky.horizon + overhead * np.subtract(sky.zenith, sky.horizon), int)
        self._sky = (colours @ (1, 2**8, 2**16)).astype(np.uint32)
        self._haze = np.array([*sky.haze, sky.haze_m], np.float32)
        self._bonnets = [paint_bonnet(side) for side in Side]
        self.move_sun(sun)

    def move_sun(self, sun: Sun) -> None:
        points_m, normals, tints = (
            np.concatenate([getattr(mesh, name) for mesh in self._meshes])
            for name in ("points_m", "normals", "tints")
        )
        self._sun_from_world = _sun_from_world(sun, self._road_m)
        self._shadow_map = _NO_SHADOWS
        if sun.shadows:
            self._shadow_map = np.zeros((_SHADOW_MAP_PX, _SHADOW_MAP_PX), np.float32)
            eye_m = sun.direction * _SUN_DISTANCE_M
            self._rasterise(self._sun_from_world, eye_m, self._shadow_map)
        facing = np.clip(normals @ sun.direction / sun.direction[1], 0, _BRIGHTEST)[:, None]
        direct = tints * facing * np.subtract(sun.light, sun.shade)
        from_sun = self._seen_from_sun(points_m + _SHADOW_LIFT_M * normals)
        light = tints * sun.shade + direct * (1 - sun.shadows), direct * sun.shadows
        at_points = np.column_stack([*light, ~self._is_hidden(from_sun), from_sun])
        at_corners = at_points.astype(np.float32)[self._triangles.vertices]
        self._values = np.dstack([self._triangles.corner_texels, at_corners])
        self._values[:, 1:] -= self._values[:, :1]

    def is_shaded(self, ground_m: Floats) -> Flags:
        """Which of these points (... x 3) on the road lie in a cast shadow."""
        from_sun = self._seen_from_sun(ground_m.reshape(-1, 3) + np.array([0, _SHADOW_LIFT_M, 0]))
        return self._is_hidden(from_sun).reshape(ground_m.shape[:-1])

    def _is_hidden(self, from_sun: Floats) -> Flags:
        column, row, nearness = from_sun.T
        wanted = np.round([row, column]).astype(int)
        texels = np.clip(wanted, 0, len(self._shadow_map) - 1)
        return np.asarray((self._shadow_map[*texels] > nearness) & (texels == wanted).all(axis=0))

    def render(self, pose: Pose, side: Side = Side.CENTER) -> tuple[Pixels, Floats]:
        """The frame, and one over each pixel's depth in metres, which is 0 for the sky."""
        bonnet, is_bonnet = self._bonnets[side]
        nearness = np.zeros(SIMULATOR_CAMERA.size[::-1], np.float32)
        nearness[SIMULATOR_CAMERA.bonnet_row :] = is_bonnet * np.float32(BONNET_NEARNESS)
        frame = self._draw(pose, side, (0, len(nearness)), nearness)
        cv2.copyTo(bonnet, is_bonnet, frame[SIMULATOR_CAMERA.bonnet_row :])
        return frame, nearness

    def render_crop(self, pose: Pose, rows: tuple[int, int], size: tuple[int, int]) -> Pixels:
        """Only some of the centre camera's rows, above the bonnet, and at any size."""
        return self._draw(pose, Side.CENTER, rows, np.zeros(size[::-1], np.float32))

    def _draw(self, pose: Pose, side: Side, rows: tuple[int, int], nearness: Floats) -> Pixels:
        camera, triangles = SIMULATOR_CAMERA, self._triangles
        image_from_car, rays = _lens(rows, nearness.shape[::-1])
        lens_m = camera.offsets_m[side], camera.height_m, camera.ahead_m
        eye_m = pose.world_from_car @ lens_m + pose.position_m
        world_from_car = pose._replace(pitch_rad=pose.pitch_rad + STANCE_RAD).world_from_car
        matrix = _looking_from(eye_m, image_from_car @ world_from_car.T)
        nearest = self._rasterise(matrix, eye_m, nearness)
        surfaces = self._scratch.weights, self._values, triangles.meshes, triangles.textures
        upward = (world_from_car[1] * (len(self._sky) - 1)).astype(np.float32)
        air = self._shadow_map, self._haze, rays, upward, self._sky
        return shade(triangles.atlas, nearness, nearest, *surfaces, *air)

    def _rasterise(self, matrix: Floats, eye_m: Floats, nearness: Floats) -> Indices:
        """Draw into `nearness`, and return the triangle at each pixel."""
        nearest = np.full(nearness.shape, -1, np.int32)
        away_m, each = self._chunks_m - eye_m, self._triangles
        nearest_first = np.einsum("ij,ij->i", away_m, away_m).argsort()
        geometry = each.chunk_starts, each.chunk_boxes_m, each.corners_m
        texturing = each.corner_texels, each.meshes, each.textures, each.solid
        rasterise(
            tuple(matrix.flat),
            tuple(matrix.astype(np.float32).flat),
            nearest_first,
            *geometry,
            *texturing,
            nearness,
            nearest,
            self._scratch.weights,
        )
        return nearest

    def _seen_from_sun(self, points_m: Floats) -> Floats:
        u, v, depth_m = self._sun_from_world[:, :3] @ points_m.T + self._sun_from_world[:, 3:]
        return np.stack([u / depth_m, v / depth_m, 1 / (depth_m - _SHADOW_LIFT_M)], axis=1)


@functools.cache
def _lens(rows: tuple[int, int], size: tuple[int, int]) -> tuple[Floats, Floats]:
    """The camera's matrix and its unit rays, for some rows of the frame at another size."""
    across, down = np.divide(size, (SIMULATOR_CAMERA.size[0], rows[1] - rows[0]))
    resized = [[across, 0, (across - 1) / 2], [0, down, (0.5 - rows[0]) * down - 0.5], [0, 0, 1]]
    rays = SIMULATOR_CAMERA.rays(rows, size)
    unit_rays = np.moveaxis(rays / np.linalg.norm(rays, axis=0), 0, -1).astype("f4", "C")
    return resized @ SIMULATOR_CAMERA.image_from_car, unit_rays


def _looking_from(eye_m: Floats, image_from_direction: Floats) -> Floats:
    return np.column_stack([image_from_direction, -image_from_direction @ eye_m])


def _sun_from_world(sun: Sun, road_m: Floats) -> Floats:
    """A camera at the sun, whose picture just holds the road.

    It is mirrored, and so draws the backs of things: then no lit surface can shade itself.
    """
    bearing_rad = math.radians(sun.bearing_deg)
    across = np.array([math.cos(bearing_rad), 0, -math.sin(bearing_rad)])
    axes = np.stack([across, np.cross(across, sun.direction), -sun.direction])
    seen_m = road_m @ axes[:2].T
    low_m, high_m = seen_m.min(axis=0) - _SHADOW_MARGIN_M, seen_m.max(axis=0) + _SHADOW_MARGIN_M
    px_per_m = _SHADOW_MAP_PX / (high_m - low_m)
    lens = np.diag([*px_per_m * _SUN_DISTANCE_M, 1])
    lens[:2, 2] = -low_m * px_per_m
    return _looking_from(sun.direction * _SUN_DISTANCE_M, lens @ axes)
