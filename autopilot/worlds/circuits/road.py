"""The road's surface, and where on it a point is."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from autopilot.preprocessing.arrays import Floats
from autopilot.worlds.circuits.plan import Plan, between

STEP_M = 0.5
_TIGHT_PER_M = 1 / 15
_EASING_M, _BANK_EASING_M = 3.0, 30.0


class Section(NamedTuple):
    """The road at one distance along it."""

    east_m: float
    height_m: float
    north_m: float
    yaw_rad: float
    curvature_per_m: float
    half_width_m: float
    bank: float  # The rise for each metre to the right.


@dataclass(frozen=True, eq=False)
class Road:
    """A closed loop, with a row every STEP_M on the map. The last row is the first again."""

    middle_m: Floats
    yaw_rad: Floats
    half_width_m: Floats
    bank: Floats

    @classmethod
    def of(cls, plan: Plan) -> "Road":
        along_m = np.arange(0, plan.length_m + STEP_M / 2, STEP_M)
        headings_rad = np.radians(between(plan.headings_deg, along_m))
        turns_rad = _smoothed(np.diff(headings_rad), _EASING_M)
        yaw_rad = headings_rad[0] + np.append(0, turns_rad.cumsum())
        yaw_rad += (headings_rad - yaw_rad).mean()
        steps = STEP_M * np.exp(1j * (yaw_rad[1:] + yaw_rad[:-1]) / 2)  # North + i east.
        points = np.append(0, (steps - steps.mean()).cumsum())  # Rounding would leave a gap.
        heights_m = _smoothed(between(plan.heights_m, along_m[:-1]), plan.crests_m)
        middle_m = np.stack([points.imag, np.append(heights_m, heights_m[0]), points.real], 1)
        tightness = np.clip(turns_rad / STEP_M / _TIGHT_PER_M, -1, 1)
        bank = -plan.banking * _smoothed(tightness, _BANK_EASING_M)
        return cls(middle_m, yaw_rad, between(plan.widths_m, along_m) / 2, np.append(bank, bank[0]))

    def reversed(self) -> "Road":
        return Road(
            self.middle_m[::-1],
            self.yaw_rad[::-1] + np.pi,
            self.half_width_m[::-1],
            -self.bank[::-1],
        )

    @cached_property
    def along_m(self) -> Floats:
        return np.arange(len(self.yaw_rad)) * STEP_M

    @cached_property
    def length_m(self) -> float:
        return float(self.along_m[-1])

    @cached_property
    def curvature_per_m(self) -> Floats:
        return np.asarray(np.gradient(self.yaw_rad, STEP_M))

    @cached_property
    def slope(self) -> Floats:
        return np.asarray(np.gradient(self.middle_m[:, 1], STEP_M))

    @cached_property
    def crest_per_m(self) -> Floats:
        """One over the radius of a crest. It is negative in a dip."""
        return np.asarray(-np.gradient(self.slope, STEP_M))

    def rows(self, along_m: Floats | float) -> Floats:
        return np.asarray(np.round(np.mod(along_m, self.length_m) / STEP_M), int)

    def beside(self, right_m: Floats | float) -> Floats:
        """The line on the road's plane that runs at an offset from its middle."""
        across = np.stack([np.cos(self.yaw_rad), self.bank, -np.sin(self.yaw_rad)], axis=1)
        return np.asarray(self.middle_m + across * np.reshape(right_m, (-1, 1)))

    @cached_property
    def _table(self) -> list[list[float]]:
        """Python's own numbers are several times as quick as NumPy's, one at a time."""
        columns = self.middle_m, self.yaw_rad, self.curvature_per_m, self.half_width_m, self.bank
        return list(np.column_stack(columns).tolist())

    def at(self, along_m: float) -> Section:
        share, row = math.modf(along_m % self.length_m / STEP_M)
        pairs = zip(self._table[int(row)], self._table[int(row) + (share > 0)], strict=True)
        return Section(*[first + share * (second - first) for first, second in pairs])

    def locate(self, east_m: float, north_m: float, near_m: float) -> tuple[float, float]:
        """A point's distance along, which counts on through the laps, and its offset right.

        The search starts at `near_m`, so it keeps to its own stretch where two cross.
        """
        for _ in range(2):
            section = self.at(near_m)
            cos, sin = math.cos(section.yaw_rad), math.sin(section.yaw_rad)
            away_east_m, away_north_m = east_m - section.east_m, north_m - section.north_m
            right_m = away_east_m * cos - away_north_m * sin
            ahead_m = away_east_m * sin + away_north_m * cos
            near_m += ahead_m / max(1 - section.curvature_per_m * right_m, 0.3)
        return near_m, right_m

    def height_m(self, along_m: float, right_m: float) -> float:
        section = self.at(along_m)
        return section.height_m + section.bank * right_m


def _smoothed(values: Floats, over_m: float) -> Floats:
    """Round the loop."""
    reach = round(over_m / STEP_M / 2)
    window = np.hanning(2 * reach + 3)[1:-1]
    return np.convolve(np.pad(values, reach, "wrap"), window / window.sum(), "valid")
