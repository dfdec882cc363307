"""Endless circuits: a polygon whose corners are rounded into bends, laid over random hills."""

from dataclasses import dataclass

import numpy as np

from autopilot.preprocessing.arrays import Flags, Floats
from autopilot.worlds.circuits.plan import Knots, Plan, Roadside, Spans, between
from autopilot.worlds.circuits.road import STEP_M, Road

GRADES = 10
_LENGTH_M = (450, 560)
_STARTING_STRAIGHT_M = 30
_SHORTEST_STRAIGHT_M = 2
_TIGHT_PER_M = 1 / 28


@dataclass(frozen=True)
class Limits:
    corners: int
    width_m: float
    radius_m: float  # Of the tightest bend.
    slope: float  # Of the steepest hill.
    ramp_m: float  # The length of the shortest hill.
    banking: float
    cliffs: float
    sweep: float = 2.0  # How much wider than the tightest the other bends may be.

    @classmethod
    def of(cls, grade: int) -> "Limits":
        def graded(easiest: float, middling: float, hardest: float) -> float:
            return float(np.interp(grade, (0, 3, GRADES - 1), (easiest, middling, hardest)))

        return cls(
            corners=round(graded(7, 9, 14)),
            width_m=graded(12, 9.6, 8),
            radius_m=graded(28, 15, 8.5),
            slope=graded(0, 0.16, 0.36),
            ramp_m=graded(50, 30, 18),
            banking=graded(0, 0.03, 0.2),
            cliffs=graded(0, 0.5, 1),
        )


def random_plan(grade: int, rng: np.random.Generator) -> Plan:
    """Grade 0 is flat and wide. The last is steeper, tighter and more banked than the jungle."""
    return plan_within(Limits.of(grade), rng)


def plan_within(limits: Limits, rng: np.random.Generator, gap_m: float = 6) -> Plan:
    """No two stretches of its road come closer than `gap_m`."""
    while True:
        if headings_deg := _headings_deg(limits, rng):
            plan = _landscaped(headings_deg, limits, rng)
            if _keeps_clear_of_itself(Road.of(plan), limits.width_m + gap_m):
                return plan


def _headings_deg(limits: Limits, rng: np.random.Generator) -> Knots | None:
    """Corners are complex numbers, north + i east, so that their angle is the yaw."""
    count = limits.corners
    bearings = (np.arange(count) + rng.uniform(-0.3, 0.3, count)) * 2 * np.pi / count
    corners = rng.uniform(0.35, 1, count) * np.exp(1j * bearings * rng.choice((-1, 1)))
    sides = np.roll(corners, -1) - corners
    sides_m = np.abs(sides) * rng.uniform(*_LENGTH_M) * 1.12 / np.abs(sides).sum()
    turns_rad = np.angle(sides / np.roll(sides, 1))  # Each comes before its side.
    if np.abs(turns_rad).min() < 0.15 or min(turns_rad.max(), -turns_rad.min()) < 0.5:
        return None  # Each circuit has real bends, both ways.
    cut_per_m = np.tan(np.abs(turns_rad) / 2)
    room_m = (sides_m - _SHORTEST_STRAIGHT_M) / (cut_per_m + np.roll(cut_per_m, -1))
    wanted_m = limits.radius_m * (
        1 + limits.sweep * rng.random(count) / np.maximum(np.abs(turns_rad), 0.7)
    )
    wanted_m[np.abs(turns_rad).argmax()] = limits.radius_m
    radii_m = np.minimum(wanted_m, np.minimum(room_m, np.roll(room_m, 1)))
    straights_m = sides_m - radii_m * cut_per_m - np.roll(radii_m * cut_per_m, -1)
    if radii_m.min() < limits.radius_m or straights_m.max() < _STARTING_STRAIGHT_M:
        return None
    # The lap starts with the longest straight.
    order = np.roll(np.arange(count), -int(straights_m.argmax()))
    bends = np.roll(order, -1)
    lengths_m = np.stack([straights_m[order], (radii_m * np.abs(turns_rad))[bends]], 1).ravel()
    turned_rad = np.stack([np.zeros(count), turns_rad[bends]], 1).ravel()
    along_m = np.cumsum([0, *lengths_m])
    along_m = along_m / along_m[-1] * round(along_m[-1])
    yaws_rad = np.cumsum([rng.uniform(0, 2 * np.pi), *turned_rad])
    return _knots(along_m, np.degrees(yaws_rad))


def _knots(along_m: Floats, values: Floats) -> Knots:
    return list(np.column_stack([along_m, values]).tolist())


def _heights_m(length_m: float, limits: Limits, rng: np.random.Generator) -> Knots:
    """Level on either side of the start, and then ramps up and down."""
    level_m = limits.ramp_m / 2
    hilly_m = length_m - _STARTING_STRAIGHT_M - level_m
    ramps_m = rng.uniform(1, 1.6, round(hilly_m / limits.ramp_m / 1.3))
    ramps_m *= hilly_m / ramps_m.sum()
    slopes = rng.uniform(0.3, 1, len(ramps_m)) * rng.choice((-1, 1), len(ramps_m))
    slopes -= np.average(slopes, weights=ramps_m)
    rises_m = slopes / np.abs(slopes).max() * limits.slope * ramps_m
    along_m = np.cumsum([0, _STARTING_STRAIGHT_M, *ramps_m, level_m])
    return _knots(along_m, np.cumsum([0, 0, *rises_m, 0]))


def _landscaped(headings_deg: Knots, limits: Limits, rng: np.random.Generator) -> Plan:
    length_m = headings_deg[-1][0]
    along_m = np.arange(0, length_m)
    curvature_per_m = np.gradient(np.radians(between(headings_deg, along_m)))

    def wandering(every_m: float, mean: float, spread: float) -> Knots:
        values = rng.normal(mean, spread, round(length_m / every_m))
        return _knots(np.linspace(0, length_m, len(values) + 1), np.append(values, values[0]))

    def stretches(most: int, longest_m: float) -> Spans:
        starts_m = rng.uniform(_STARTING_STRAIGHT_M, length_m, rng.integers(most + 1))
        return _knots(starts_m, starts_m + longest_m * rng.uniform(0.4, 1, len(starts_m)))

    bridges, relief_m = stretches(1, 50), 0.6 + 6 * limits.cliffs

    def roadside() -> Roadside:
        near_m, bare = wandering(25, 0, 0.7 * relief_m), stretches(1, 30)
        for start_m, end_m in bridges:
            near_m = [knot for knot in near_m if not start_m - 8 <= knot[0] <= end_m + 8]
            near_m += [[start_m - 8, 0], [start_m + 4, -7], [end_m - 4, -7], [end_m + 8, 0]]
        drops = _spans(along_m, between(sorted(near_m), along_m) < -4)
        far_m = wandering(40, relief_m / 2, 1.6 * relief_m)
        return Roadside(
            sorted(near_m), far_m, bare, bare + stretches(2, 90), drops, stretches(1, 40)
        )

    heights_m = _heights_m(length_m, limits, rng)
    return Plan(
        headings_deg,
        heights_m,
        limits.ramp_m,
        wandering(80, limits.width_m, 0.25),
        roadside(),
        roadside(),
        stripes=_spans(along_m, np.abs(curvature_per_m) > _TIGHT_PER_M),
        bridges=bridges,
        hills=[],
        mountains_m=rng.uniform(10, 25) + 40 * limits.cliffs,
        cliffs=limits.cliffs,
        water_m=min(height_m for _, height_m in heights_m)
        - limits.banking * 6
        - rng.uniform(1.5, 5),
        banking=limits.banking,
    )


def _spans(along_m: Floats, where: Flags) -> Spans:
    ends = np.flatnonzero(np.diff(where, prepend=False, append=False))
    return list(np.append(along_m, along_m[-1] + 1)[ends].reshape(-1, 2).tolist())


def _keeps_clear_of_itself(road: Road, clearance_m: float) -> bool:
    every = round(4 / STEP_M)
    points_m, along_m = road.middle_m[::every, ::2], road.along_m[::every]
    apart_m = np.abs(along_m - along_m[:, None])
    far_along = np.minimum(apart_m, road.length_m - apart_m) > 2 * clearance_m
    distance_m = np.linalg.norm(points_m - points_m[:, None], axis=2)
    return bool(distance_m[far_along].min() > clearance_m)
