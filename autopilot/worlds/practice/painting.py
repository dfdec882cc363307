"""Paints a circuit's map and its skyline, once, for the renderer to look at."""

from dataclasses import dataclass

import cv2
import numpy as np

from autopilot.preprocessing.arrays import Flags, Floats, Pixels
from autopilot.worlds.practice.circuit import HALF_WIDTH_M, STEP_M, Circuit
from autopilot.worlds.practice.looks import Look, Rgb

MAP_PX_PER_M = 12
SKY_WIDTH_PX, SKY_HEIGHT_PX = 1024, 96
_MARGIN_M = 20
_SUBPIXEL_BITS = 4


@dataclass(frozen=True)
class Map:
    pixels: Pixels
    origin_m: Floats  # East and north of pixel (0, 0); rows run north.


def _noise(rng: np.random.Generator, size: tuple[int, int], grain_px: float) -> Pixels:
    """Smooth noise around 128."""
    coarse_shape = int(size[1] / grain_px) + 2, int(size[0] / grain_px) + 2
    return cv2.resize(rng.integers(0, 256, coarse_shape, np.uint8), size)


def _modulate(image: Pixels, noise: Pixels, strength: float) -> Pixels:
    gain = cv2.convertScaleAbs(noise, alpha=strength, beta=128 * (1 - strength))
    return cv2.multiply(image, cv2.cvtColor(gain, cv2.COLOR_GRAY2RGB), scale=1 / 128)


def paint_map(circuit: Circuit, look: Look, rng: np.random.Generator) -> Map:
    origin_m = circuit.points_m.min(axis=0) - _MARGIN_M
    # Whole multiples of 16 halve exactly, for the renderer's coarser copies.
    extent_px = (circuit.points_m.max(axis=0) + _MARGIN_M - origin_m) * MAP_PX_PER_M // 16 * 16
    size = int(extent_px[0]), int(extent_px[1])
    palette = np.linspace(*look.verges, 256).astype(np.uint8)[:, None]
    image = cv2.applyColorMap(_noise(rng, size, 7 * MAP_PX_PER_M), palette)
    image = _modulate(image, _noise(rng, size, 9), 0.2)

    def to_px(points_m: Floats) -> Floats:
        return np.asarray((points_m - origin_m) * MAP_PX_PER_M * 2**_SUBPIXEL_BITS, np.int32)

    def strip(left_m: float, right_m: float, colour: Rgb, where: Flags | None = None) -> None:
        left, right = to_px(circuit.beside(left_m)), to_px(circuit.beside(right_m))
        polygons = [left, right]  # Filled by parity, two rings make a band.
        if where is not None:
            runs = np.flatnonzero(np.diff(where, prepend=False, append=False)).reshape(-1, 2)
            polygons = [np.concatenate([left[a:b], right[a:b][::-1]]) for a, b in runs]
        cv2.fillPoly(image, polygons, colour, cv2.LINE_AA, _SUBPIXEL_BITS)

    along_m = np.arange(len(circuit.points_m)) * STEP_M
    stripes = (np.abs(circuit.curvature_per_m) > 0.04) & (along_m % 3 < 1.6)
    strip(-HALF_WIDTH_M - 0.5, HALF_WIDTH_M + 0.5, look.asphalt)
    for side in (-1, 1):
        kerb_m = side * (HALF_WIDTH_M + 0.5), side * (HALF_WIDTH_M + 1.4)
        strip(*kerb_m, look.kerbs[0])
        strip(*kerb_m, look.kerbs[1], stripes)
        strip(side * (HALF_WIDTH_M - 0.1), side * HALF_WIDTH_M, look.edge_line)
    if look.centre_line:
        strip(-0.04, 0.04, look.edge_line, along_m % 6 < 2.5)
    image = _modulate(_modulate(image, _noise(rng, size, 1.3), 0.22), _noise(rng, size, 25), 0.06)

    light = np.full((size[1] // 4, size[0] // 4), 128, np.uint8)
    for _ in range(round(look.shadows_per_100_m * circuit.length_m / 100)):
        tree_m = rng.choice(circuit.points_m) + rng.normal(0, 4, 2)
        for clump_m in tree_m + rng.normal(0, 1.4, (9, 2)):
            centre = (clump_m - origin_m) * MAP_PX_PER_M / 4
            radius_px = int(rng.integers(2, 6))
            cv2.circle(light, centre.astype(int).tolist(), radius_px, 128 * look.shade, -1)
    return Map(_modulate(image, cv2.resize(cv2.blur(light, (2, 2)), size), 1), origin_m)


def paint_sky(look: Look, rng: np.random.Generator) -> Pixels:
    """A panorama of the whole circle, with the horizon on its last row."""
    size = SKY_WIDTH_PX, SKY_HEIGHT_PX
    sky = np.linspace(*look.sky, SKY_HEIGHT_PX)[:, None].repeat(SKY_WIDTH_PX, 1).astype(np.uint8)
    height_px = np.arange(SKY_HEIGHT_PX)[::-1, None]
    bearing_rad = np.linspace(0, 2 * np.pi, SKY_WIDTH_PX, endpoint=False)
    waves = np.arange(2, 40)[:, None]
    for scale, haze in ((1.0, 0.45), (0.6, 0.0)):
        phases = rng.uniform(0, 2 * np.pi, waves.shape)
        ridge = 1 + (np.sin(waves * bearing_rad + phases) / waves).sum(axis=0)
        colour = np.multiply(look.hills, 1 - haze) + np.multiply(look.sky[1], haze)
        rock = _modulate(np.full_like(sky, colour), _noise(rng, size, 4), 0.3 - haze / 2)
        is_hill = height_px < ridge * look.hill_height_px * scale
        sky[is_hill] = rock[is_hill]
    for x, tall, tint in rng.uniform((6, 5, 0.7), (SKY_WIDTH_PX - 6, 24, 1.4), (130, 3)):
        foot = SKY_HEIGHT_PX - 2
        crown = np.array([(x - tall / 4, foot), (x + tall / 4, foot), (x, foot + 2 - tall)])
        colour = np.multiply(look.trees, tint).tolist()
        cv2.fillConvexPoly(sky, crown.astype(np.int32), colour, cv2.LINE_AA)
    return sky
