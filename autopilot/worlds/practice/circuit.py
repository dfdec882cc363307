"""Seeded closed roads: a polygon whose corners are rounded into bends."""

import math
from dataclasses import dataclass

import numpy as np

from autopilot.preprocessing.arrays import Floats

HALF_WIDTH_M = 4.0
STEEPEST_SLOPE = 0.10
STEP_M = 0.25
_SHARP_RADIUS_M, _GENTLE_RADIUS_M = (15, 20), (30, 50)
_CLEARANCE_M = 22.0
_SEARCH_STEPS = np.arange(-60, 61)


@dataclass(frozen=True, eq=False)
class Circuit:
    """The centre line, a point every STEP_M. Points are (east, north); yaw is clockwise."""

    points_m: Floats
    yaw_rad: Floats
    curvature_per_m: Floats

    @property
    def length_m(self) -> float:
        return len(self.points_m) * STEP_M

    def index(self, along_m: float) -> int:
        return round(along_m / STEP_M) % len(self.points_m)

    def slope(self, along_m: float) -> float:
        """Two climbs and two descents a lap. They load the engine; the picture stays flat."""
        return STEEPEST_SLOPE * math.sin(4 * math.pi * along_m / self.length_m)

    def beside(self, right_m: float | Floats) -> Floats:
        """The line that runs at an offset from the centre line."""
        across = np.stack([np.cos(self.yaw_rad), -np.sin(self.yaw_rad)], axis=1)
        return np.asarray(self.points_m + across * np.reshape(right_m, (-1, 1)))

    def locate(self, east_m: float, north_m: float, near_m: float) -> tuple[float, float]:
        """Distance along (counting on through the laps) and offset right of a point."""
        steps = round(near_m / STEP_M) + _SEARCH_STEPS
        away_m = (east_m, north_m) - self.points_m[steps % len(self.points_m)]
        best = int(np.square(away_m).sum(axis=1).argmin())
        yaw_rad = self.yaw_rad[steps[best] % len(self.points_m)]
        right_m = away_m[best, 0] * math.cos(yaw_rad) - away_m[best, 1] * math.sin(yaw_rad)
        return float(steps[best] * STEP_M), float(right_m)


def make_circuit(seed: int) -> Circuit:
    rng = np.random.default_rng(seed)
    while True:
        circuit = _draw(rng)
        if circuit and _keeps_clear_of_itself(circuit):
            return circuit


def _draw(rng: np.random.Generator) -> Circuit | None:
    """Corners are complex numbers, north + i east, so that their angle is the yaw."""
    count = 8
    bearings = (np.arange(count) + rng.uniform(-0.3, 0.3, count)) * 2 * np.pi / count
    corners = rng.uniform(25, 85, count) * np.exp(1j * bearings * rng.choice((-1, 1)))
    sides = np.roll(corners, -1) - corners
    turns_rad = np.angle(sides / np.roll(sides, 1))
    is_sharp = np.abs(turns_rad) > 0.8
    if len(set(zip(is_sharp, turns_rad > 0, strict=True))) < 4 or np.abs(turns_rad).min() < 0.2:
        return None  # Each circuit has sharp and gentle bends, both ways.
    radii_m = np.where(
        is_sharp, rng.uniform(*_SHARP_RADIUS_M, count), rng.uniform(*_GENTLE_RADIUS_M, count)
    )
    cut_m = radii_m * np.tan(np.abs(turns_rad) / 2)
    straights_m = np.abs(sides) - cut_m - np.roll(cut_m, -1)
    if straights_m.min() < 4 or straights_m.max() < 40:
        return None
    # The lap starts with the longest straight.
    order = np.roll(np.arange(count), -int(straights_m.argmax()))
    bends = np.roll(order, -1)
    lengths_m = np.stack([straights_m[order], (radii_m * np.abs(turns_rad))[bends]], 1).ravel()
    turned_rad = np.stack([np.zeros(count), turns_rad[bends]], 1).ravel()
    ends_m, yaws_rad = np.cumsum([0, *lengths_m]), np.cumsum([0, *turned_rad])
    along_m = np.linspace(0, ends_m[-1], round(ends_m[-1] / STEP_M) + 1)
    yaw_rad = np.interp(along_m, ends_m, yaws_rad)
    steps = STEP_M * np.exp(1j * (yaw_rad[1:] + yaw_rad[:-1]) / 2)
    points = np.cumsum(steps) - steps
    return Circuit(np.stack([points.imag, points.real], 1), yaw_rad[:-1], np.diff(yaw_rad) / STEP_M)


def _keeps_clear_of_itself(circuit: Circuit) -> bool:
    points_m = circuit.points_m[::16]
    along_m = np.arange(len(points_m)) * 16 * STEP_M
    apart_m = np.abs(along_m - along_m[:, None])
    far_along = np.minimum(apart_m, circuit.length_m - apart_m) > 2 * _CLEARANCE_M
    distance_m = np.linalg.norm(points_m - points_m[:, None], axis=2)
    return bool(distance_m[far_along].min() > _CLEARANCE_M)
