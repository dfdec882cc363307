"""The road as a car sees it: where the car is on it, and how it bends and rises further on."""

from dataclasses import dataclass

import numpy as np

from autopilot.preprocessing.arrays import Floats
from autopilot.preprocessing.geometry.car import SIMULATOR_CAR
from autopilot.preprocessing.geometry.lanes import LANES
from autopilot.preprocessing.geometry.path import AIM_M, rotate

SPAN_M, SPANS = 4.0, 4
ENDS_M = np.arange(SPANS + 1) * SPAN_M
_OFFSET, _HEADING, _HALF_WIDTH = 0, 1, 2
_BENDS, _TIGHTNESS, _CRESTS = (slice(3 + n * SPANS, 3 + (n + 1) * SPANS) for n in range(3))
# What each value is about, and how much it varies: a network learns them all at one size.
USUAL = np.array([0, 0, 5, *np.repeat([0, 0.04, 0], SPANS)], np.float32)
SPREAD = np.array([1.5, 0.2, 1, *np.repeat([0.06, 0.04, 0.025], SPANS)], np.float32)
OF_THE_CAR = np.isin(range(len(USUAL)), (_OFFSET, _HEADING))  # The others are the road's own.
_MIRROR = np.array([-1, -1, 1, *np.repeat([-1, 1, 1], SPANS)], np.float32)
# A flipped picture is that of a camera which looks as far left as ours looks right.
_FLIPPED_HEADING_RAD = -0.022

_TO_MIDDLE_M = SIMULATOR_CAR.to_middle_m
# For each aim, how much of each span lies before it.
_COVERED_M = np.clip(AIM_M[:, None] - _TO_MIDDLE_M - ENDS_M[:-1], 0, SPAN_M)


@dataclass(frozen=True)
class RoadAhead:
    """Of one view, or of many: the last axis is the network's output, as docs/formats.md has it."""

    values: Floats

    @classmethod
    def along_path(
        cls, line: Floats, offset_m: Floats, heading_rad: Floats, bends_per_m: Floats
    ) -> "RoadAhead":
        """As far as a driver's path tells it; the rest is NaN.

        The path keeps to `line`, as LANES has it, and the rear axle is `offset_m` right of that.
        """
        values = np.full((len(offset_m), len(USUAL)), np.nan, np.float32)
        values[:, _OFFSET] = line * USUAL[_HALF_WIDTH] + offset_m + _TO_MIDDLE_M * heading_rad
        values[:, _HEADING] = heading_rad
        values[:, _BENDS], values[:, _TIGHTNESS] = bends_per_m, np.abs(bends_per_m)
        return cls(values)

    @property
    def offset_m(self) -> Floats:
        """Of the car's middle, right of the road's."""
        return self.values[..., _OFFSET]

    @property
    def heading_rad(self) -> Floats:
        return self.values[..., _HEADING]

    @property
    def half_width_m(self) -> Floats:
        return self.values[..., _HALF_WIDTH]

    @property
    def bends_per_m(self) -> Floats:
        """The mean curvature of each span, positive to the right."""
        return self.values[..., _BENDS]

    @property
    def tightness_per_m(self) -> Floats:
        """The same with no sign. A network that cannot tell left from right would give no bend."""
        return self.values[..., _TIGHTNESS]

    @property
    def crests_per_m(self) -> Floats:
        """The curvature over the top of a hill. It is negative in a dip."""
        return self.values[..., _CRESTS]

    def flipped(self) -> "RoadAhead":
        """Of the same picture, flipped from left to right."""
        values = self.values * _MIRROR
        values[..., _HEADING] += _FLIPPED_HEADING_RAD
        return RoadAhead(values)

    def steering(self, lane: str) -> Floats:
        """Pure pursuit of a lane's middle."""
        line_m = LANES[lane] * self.half_width_m[..., None]
        turns_rad = self.bends_per_m[..., None, :] * _COVERED_M
        yaws_rad = turns_rad.cumsum(axis=-1)
        chords = _COVERED_M * np.sinc(turns_rad / (2 * np.pi))
        chords = chords * np.exp(1j * (yaws_rad - turns_rad / 2))  # Ahead + i right.
        aims = chords.sum(axis=-1) + 1j * np.exp(1j * yaws_rad[..., -1]) * line_m
        right_m, ahead_m = rotate(
            aims.imag - self.offset_m[..., None], aims.real, -self.heading_rad[..., None]
        )
        return np.asarray(
            SIMULATOR_CAR.steering_toward(right_m, ahead_m + _TO_MIDDLE_M).mean(axis=-1)
        )
