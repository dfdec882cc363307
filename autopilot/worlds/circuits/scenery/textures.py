"""Paints the textures of the road and the ground. Each tiles without a seam."""

import cv2
import numpy as np

from autopilot.preprocessing.arrays import Floats, Pixels
from autopilot.worlds.circuits.scenery.looks import Line, Rgb, Surface
from autopilot.worlds.noise import noise

ROAD_REPEAT_M, GROUND_REPEAT_M, KERB_REPEAT_M, COBBLES_REPEAT_M = 16.0, 32.0, 8.0, 4.0
GROUND_GREY = 128  # The ground's textures have no colour: the terrain tints them.
_STRIPES_IN_A_REPEAT = 16
_DASH_SHARE = 0.62


def _pixels(values: Floats) -> Pixels:
    return np.asarray(np.clip(values, 0, 255), np.uint8)


def _speckled(
    surface: Surface, shape: tuple[int, int], grain_px: float, rng: np.random.Generator
) -> Floats:
    fine = noise(rng, shape, grain_px, 3 * grain_px)
    coarse = noise(rng, shape, 12 * grain_px, 40 * grain_px)
    # Its patches differ a little in hue too.
    hue = np.array([0.25, 0, 0.2], np.float32) * noise(rng, shape, 16 * grain_px)[..., None]
    gain = surface.grain * fine[..., None] + surface.patches * (coarse[..., None] + hue)
    return np.asarray((1 + gain) * np.array(surface.colour, np.float32))


def asphalt(
    surface: Surface, wear: tuple[float, ...], width_px: int, rng: np.random.Generator
) -> Pixels:
    """From edge to edge."""
    from_middle = np.abs(np.linspace(-1, 1, width_px))
    worn = np.interp(from_middle, np.linspace(0, 1, len(wear)), wear).astype(np.float32)
    return _pixels(_speckled(surface, (2 * width_px, width_px), 1.2, rng) * worn[:, None])


def with_lines(road: Pixels, lines: tuple[Line, ...], half_width_m: float) -> Pixels:
    rows, columns = road.shape[:2]
    texel_m = 2 * half_width_m / columns
    from_middle_m = np.abs(np.arange(columns) + 0.5 - columns / 2) * texel_m
    painted = road.copy()
    for line in lines:
        inside_m = line.width_m / 2 - np.abs(from_middle_m - line.at * half_width_m)
        cover = np.clip(inside_m / texel_m + 0.5, 0, 1)
        where = np.ix_(np.arange(rows) * line.dashes / rows % 1 < _DASH_SHARE, cover > 0)
        painted[where] = painted[where] + (line.colour - painted[where]) * cover[cover > 0, None]
    return painted


def ground(surface: Surface, rng: np.random.Generator) -> Pixels:
    grey = Surface((GROUND_GREY,) * 3, surface.grain, surface.patches)
    return _pixels(_speckled(grey, (256, 256), 1.3, rng))


def kerb(surface: Surface, rng: np.random.Generator) -> Pixels:
    slabs = _speckled(surface, (128, 32), 1, rng)
    slabs[::64] *= 0.7  # The joints.
    return _pixels(slabs)


def stripes(colours: tuple[Rgb, Rgb]) -> Pixels:
    column = np.tile(np.repeat(colours, 4, axis=0), (_STRIPES_IN_A_REPEAT, 1))
    return _pixels(np.stack([column, column], axis=1))


def plain(colour: Rgb) -> Pixels:
    return _pixels(np.full((2, 2, 3), colour))


def cobbles(colour: Rgb, rng: np.random.Generator) -> Pixels:
    """Courses of dark stones in pale mortar."""
    size_px, course_px = 256, 16
    shades: Floats = np.empty((size_px, size_px), np.float32)
    for top in range(0, size_px, course_px):
        joints = rng.integers(10, 22, size_px).cumsum()
        stone_of = np.searchsorted(joints, np.arange(size_px))
        course = rng.normal(0.9, 0.1, size_px)[stone_of]
        course[np.diff(stone_of, prepend=-1) > 0] = 1.7
        shades[top : top + course_px] = np.roll(course, rng.integers(size_px))
        shades[top] = 1.5
    rows, columns = np.mgrid[:size_px, :size_px].astype(np.float32)
    columns, rows = (axis + 1.5 * noise(rng, shades.shape, 14) for axis in (columns, rows))
    shades = cv2.remap(shades, columns, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)
    return _pixels(
        shades[..., None] * _speckled(Surface(colour, 0.06, 0.05), shades.shape, 1.5, rng)
    )
