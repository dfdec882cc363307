"""Repaints the road's markings and surroundings at random along the driven path.

One track shows one kind of edge. Repainted, it teaches the network to find a road of any kind,
and the paint covers the smears that a strong warp leaves.
"""

from collections import deque
from typing import SupportsInt

import cv2
import numpy as np

from autopilot.preprocessing.arrays import Floats, Pixels
from autopilot.preprocessing.samples.effects import as_one_image, colour_matrices
from autopilot.preprocessing.samples.viewpoints import Ground

_HALF_SPAN_M = 10.0
_ACROSS_M = np.linspace(-_HALF_SPAN_M, _HALF_SPAN_M, 192, dtype=np.float32)
_AHEAD_M = np.geomspace(3, 60, 40, dtype=np.float32)[:, None]
_COATS = 256
_PIXEL_RAD = 0.03  # What one input pixel spans; edges are softened by as much, against aliasing.
_SOFTNESS_M = np.maximum((_AHEAD_M - 2.6) * _PIXEL_RAD, 0.1)


class _Coat:
    """One random road design: colour and opacity by distance across and along the path."""

    def __init__(self, rng: np.random.Generator) -> None:
        self._rng = rng
        # Red, green and blue are kept multiplied by the opacity.
        self.layers = np.zeros((4, len(_AHEAD_M), len(_ACROSS_M)), np.float32)
        half_width_m = rng.uniform(3.6, 4.6)
        if rng.random() < 0.7:
            self._paint_surface()
        if rng.random() < 0.45:
            dashed = self._dashes() if rng.random() < 0.8 else 1
            self._paint(self._band(-0.1, 0.1) * dashed, self._line_colour())
        design = rng.integers(2**32)
        self.reach_m = []
        for side in (-1, 1):
            design = design if rng.random() < 0.5 else rng.integers(2**32)
            self._rng = np.random.default_rng(design)
            self.reach_m.append(self._paint_edge(side, half_width_m))

    def _paint_surface(self) -> None:
        rng = self._rng
        colour = rng.uniform(50, 200) * rng.normal(1, 0.05, 3)
        streaks = self._noise(2, rng.integers(12, 60), rng.uniform(0, 0.13))
        self._paint(np.array(min(rng.uniform(0.3, 1.5), 1), np.float32), colour, streaks)

    def _paint_edge(self, side: int, edge_m: float) -> float:
        rng = self._rng

        def band(inner_m: float, outer_m: float) -> Floats:
            return self._band(*sorted((side * inner_m, side * outer_m)))

        if rng.random() < 0.5:
            inner_m = edge_m - rng.uniform(0.15, 0.6)
            self._paint(band(inner_m, inner_m + rng.uniform(0.1, 0.25)), self._line_colour())
        if rng.random() < 0.5:
            kerb = band(edge_m, outer_m := edge_m + rng.uniform(0.2, 1.2))
            self._paint(kerb, self._any_colour(), self._noise(30, 60, rng.uniform(0, 0.4)))
            if rng.random() < 0.5:
                self._paint(kerb * self._dashes(), self._any_colour())
            edge_m = outer_m
        if rng.random() < 0.5:
            outer_m = edge_m + rng.exponential(4)
            mottle = self._noise(rng.integers(6, 30), rng.integers(12, 60), rng.uniform(0, 0.3))
            self._paint(band(edge_m, outer_m + 1), self._any_colour(), mottle)
            edge_m = outer_m
        return edge_m

    def _band(self, left_m: float, right_m: float) -> Floats:
        past_left = np.clip((_ACROSS_M - np.float32(left_m)) / _SOFTNESS_M + 0.5, 0, 1)
        past_right = np.clip((_ACROSS_M - np.float32(right_m)) / _SOFTNESS_M + 0.5, 0, 1)
        return np.asarray(past_left - past_right)

    def _dashes(self) -> Floats:
        period_m, phase, share = self._rng.uniform((2, 0, 0.3), (8, 1, 0.6))
        return np.asarray((_AHEAD_M / period_m + phase) % 1 < share, np.float32)

    def _noise(self, rows: SupportsInt, columns: SupportsInt, strength: float) -> Floats:
        coarse = 1 + self._rng.standard_normal((int(rows), int(columns)), np.float32) * np.float32(
            strength
        )
        return cv2.resize(coarse, (len(_ACROSS_M), len(_AHEAD_M)))

    def _line_colour(self) -> Floats:
        return np.array([235, 235, 235] if self._rng.random() < 0.7 else [235, 188, 70])

    def _any_colour(self) -> Floats:
        return np.asarray(self._rng.uniform(20, 210) * self._rng.lognormal(0, 0.25, 3))

    def _paint(self, opacity: Floats, colour: Floats, texture: Floats | None = None) -> None:
        self.layers *= 1 - opacity
        shaded = opacity if texture is None else opacity * texture
        self.layers[:3] += colour.astype(np.float32)[:, None, None] * shaded
        self.layers[3] += opacity * 255


class Repainter:
    """Making paint costs more than using it, so a stock is kept and renewed bit by bit."""

    def __init__(self, size: tuple[int, int], rng: np.random.Generator) -> None:
        self._size, self._rng = size, rng
        self._backdrops: deque[Pixels] = deque(maxlen=_COATS)
        self._coats = np.zeros((_COATS, len(_AHEAD_M), len(_ACROSS_M), 4), np.uint8)
        self._reach_m = np.zeros((_COATS, 2), np.float32)
        for slot in range(_COATS):
            self._renew(slot)

    def _renew(self, slot: int) -> None:
        coat = _Coat(self._rng)
        self._coats[slot] = coat.layers.clip(0, 255).transpose(1, 2, 0)
        self._reach_m[slot] = coat.reach_m

    def __call__(
        self, views: Pixels, ground: Ground, across_m: Floats, sources: list[Pixels]
    ) -> Pixels:
        """Repaint `views` by each pixel's distance from the path, with scenery from `sources`."""
        count, _, width, _ = views.shape
        self._renew(int(self._rng.integers(_COATS)))
        slots = self._rng.integers(_COATS, size=(count, 1))
        ahead_m = np.clip(ground.ahead_m, _AHEAD_M[0], _AHEAD_M[-1])
        u = (across_m + _HALF_SPAN_M) * np.float32((len(_ACROSS_M) - 1) / (2 * _HALF_SPAN_M))
        rows_per_log = (len(_AHEAD_M) - 1) / np.log(_AHEAD_M[-1] / _AHEAD_M[0])
        v = np.log(ahead_m / _AHEAD_M[0]) * rows_per_log + (slots * len(_AHEAD_M)).astype(
            np.float32
        )
        paint = cv2.remap(
            as_one_image(self._coats),
            u.clip(0, len(_ACROSS_M) - 1.05).reshape(-1, width),
            v.reshape(-1, width),
            cv2.INTER_LINEAR,
        )
        bare = cv2.cvtColor(255 - cv2.extractChannel(paint, 3), cv2.COLOR_GRAY2RGB)
        showing = cv2.multiply(as_one_image(views), bare, scale=1 / 255)
        road = cv2.add(showing, cv2.cvtColor(paint, cv2.COLOR_RGBA2RGB))

        left_m, right_m = self._reach_m[slots[:, 0]].T[:, :, None]
        inside_m = np.minimum(left_m + across_m, right_m - across_m)
        on_road = np.clip(inside_m * ground.nearness / _PIXEL_RAD + 0.5, 0, 1)
        below_skyline = np.clip(1 - ground.up_m * ground.nearness / _PIXEL_RAD, 0, 1)
        on_road = (on_road * below_skyline).reshape(-1, width)
        scenery = as_one_image(self._scenery(sources))
        return cv2.blendLinear(road, scenery, on_road, 1 - on_road).reshape(views.shape)

    def _scenery(self, sources: list[Pixels]) -> Pixels:
        self._backdrops.extend(map(self._backdrop, sources[:4]))
        chosen = self._rng.integers(len(self._backdrops), size=len(sources))
        pairs = zip(chosen, colour_matrices(len(sources), self._rng, mixing=0.6), strict=True)
        return np.stack([cv2.transform(self._backdrops[slot], colour) for slot, colour in pairs])

    def _backdrop(self, frame: Pixels) -> Pixels:
        """The strip around a frame's horizon, stretched and slanted."""
        placing = self._rng.normal(0, 0.15, (2, 3))
        placing[0, 0], placing[1, 1] = self._rng.uniform((0.4, 0.1), (2.5, 1.0))
        placing[:, 2] = self._rng.uniform(0, 200, 2)
        return cv2.warpAffine(
            frame[len(frame) * 3 // 10 : len(frame) * 6 // 10],
            placing,
            self._size,
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REFLECT,
        )
