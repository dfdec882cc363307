"""Paints plants and posts as pictures with holes, to stand on crossed cards."""

from collections.abc import Callable

import cv2
import numpy as np

from autopilot.preprocessing.arrays import Floats, Pixels
from autopilot.worlds.circuits.scenery.looks import Rgb

_SIZE_PX = 128
_BARK = (62, 48, 34)


class _Canvas:
    """A point is (right, up): -0.5 to 0.5 across the card, and 0 to 1 up it."""

    def __init__(self, colour: Rgb) -> None:
        # Holes have the colour too, as it bleeds into the smaller copies.
        self.pixels = np.full((_SIZE_PX, _SIZE_PX, 4), (*colour, 0), np.uint8)

    def stroke(
        self, points: Floats | list[tuple[float, float]], colour: Floats | Rgb, width_px: int = 1
    ) -> None:
        px = (np.array(points) * (1, -1) + (0.5, 1)) * (_SIZE_PX - 1)
        line = [px.round().astype(np.int32)]
        cv2.polylines(self.pixels, line, False, (*map(float, colour), 255), width_px)

    def box(self, left: float, bottom: float, right: float, top: float, colour: Rgb) -> None:
        rows = slice(round((1 - top) * _SIZE_PX), round((1 - bottom) * _SIZE_PX))
        columns = slice(round((left + 0.5) * _SIZE_PX), round((right + 0.5) * _SIZE_PX))
        self.pixels[rows, columns] = (*colour, 255)


def _dappled(colour: Rgb, rng: np.random.Generator) -> Floats:
    return np.multiply(colour, rng.uniform(0.45, 1.55))


def _conifer(canvas: _Canvas, colour: Rgb, rng: np.random.Generator) -> None:
    canvas.stroke([(0, 0), (rng.normal(0, 0.02), 0.95)], _BARK, 5)
    for up in rng.uniform(rng.uniform(0.25, 0.45), 0.96, 46):
        tip = np.array([rng.uniform(-0.62, 0.62) * (1.08 - up) ** 0.7, up])
        for tuft in tip * np.c_[rng.uniform(0.3, 1, 6), np.ones(6)]:
            canvas.stroke(tuft + rng.normal(0, (0.04, 0.012), (2, 2)), _dappled(colour, rng), 2)


def _palm(canvas: _Canvas, colour: Rgb, rng: np.random.Generator) -> None:
    up, share = np.linspace(0, 0.72, 8), np.linspace(0, 1, 14)
    canvas.stroke(np.c_[rng.uniform(-0.07, 0.07) * np.sin(up / 0.72 * np.pi), up], _BARK, 4)
    for angle_rad in np.linspace(-2, 2, 13) + rng.normal(0, 0.12, 13):
        reach, green = rng.uniform(0.34, 0.46) * share, _dappled(colour, rng)
        spine = np.c_[np.sin(angle_rad) * reach, 0.72 + np.cos(angle_rad) * reach - 1.1 * reach**2]
        canvas.stroke(spine, green, 2)
        for point in spine[3:]:
            canvas.stroke(np.array([point, point + rng.normal((0, -0.06), 0.018)]), green, 2)


def _broadleaf(canvas: _Canvas, colour: Rgb, rng: np.random.Generator) -> None:
    canvas.stroke([(0, 0), (rng.normal(0, 0.03), 0.6)], _BARK, 6)
    for bough in rng.uniform((-0.28, 0.42), (0.28, 0.82), (12, 2)):
        for leaves in rng.normal(bough, 0.06, (28, 2)):
            canvas.stroke(leaves + rng.normal(0, 0.01, (2, 2)), _dappled(colour, rng), 4)


def _bush(canvas: _Canvas, colour: Rgb, rng: np.random.Generator) -> None:
    for right in rng.uniform(-0.4, 0.4, 130):
        tip = right * 1.15 + rng.normal(0, 0.02), rng.uniform(0.4, 1) * (1 - 3.5 * right**2)
        canvas.stroke([(right, 0), tip], _dappled(colour, rng), 2)


# Each kind's painter, and its card's width as a share of its height.
PLANT_KINDS: dict[str, tuple[Callable[[_Canvas, Rgb, np.random.Generator], None], float]] = {
    "conifer": (_conifer, 0.5),
    "palm": (_palm, 1.0),
    "broadleaf": (_broadleaf, 0.9),
    "bush": (_bush, 2.4),
}


def plant(kind: str, colour: Rgb, rng: np.random.Generator) -> Pixels:
    PLANT_KINDS[kind][0](canvas := _Canvas(colour), colour, rng)
    return canvas.pixels


def post(colours: tuple[Rgb, Rgb], legs: tuple[float, ...]) -> Pixels:
    """A striped board, on legs that stand at those places across the card."""
    canvas = _Canvas(colours[0])
    for right in legs:
        canvas.box(right - 0.1, 0, right + 0.1, 1, colours[0])
    for number, top in enumerate(np.linspace(1, 0.9, 5)):
        canvas.box(-0.5, top - 0.025, 0.5, top, colours[number % 2])
    return canvas.pixels
