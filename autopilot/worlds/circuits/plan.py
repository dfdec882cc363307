"""The compact description of a circuit, from which its road and its scenery are built."""

import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from autopilot.preprocessing.arrays import Flags, Floats

NAMED_CIRCUITS = ("lake", "jungle")

Knots = list[list[float]]  # Pairs of metres along the road, and the value there.
Spans = list[list[float]]  # Pairs of metres along the road: from, and to.


@dataclass(frozen=True)
class Roadside:
    near_ground_m: Knots  # The ground's height above the road, 10 m from its middle.
    far_ground_m: Knots  # The same, 25 m from it.
    bare: Spans  # No kerb and no line.
    dirt: Spans
    posts: Spans
    barriers: Spans


class SideRoad(NamedTuple):
    span_m: list[float]
    side: int  # -1 is left.
    gap_m: float  # Between the two edges.


@dataclass(frozen=True)
class Plan:
    headings_deg: Knots  # By the compass. The road turns evenly from one to the next.
    heights_m: Knots
    crests_m: float  # The length over which one slope eases into the next.
    widths_m: Knots
    left: Roadside
    right: Roadside
    stripes: Spans  # Striped kerbs.
    bridges: Spans
    hills: list[list[float]]  # East, north, radius and height. A negative one is a basin.
    mountains_m: float  # How high the land gets, far from the road.
    cliffs: float  # From 0 for rounded slopes, to 1 for terraces.
    water_m: float  # Its level.
    banking: float = 0.0  # The road's sideways slope in a tight bend.
    start_right_m: float = 0.0
    side_roads: tuple[SideRoad, ...] = ()

    @property
    def length_m(self) -> float:
        return self.headings_deg[-1][0]


def read_plan(name: str) -> Plan:
    values = tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text(encoding="utf-8"))
    left, right = (Roadside(**values.pop(side)) for side in ("left", "right"))
    return Plan(**values, left=left, right=right)


def between(knots: Knots, along_m: Floats) -> Floats:
    return np.asarray(np.interp(along_m, *np.transpose(knots)))


def within(spans: Spans, along_m: Floats) -> Flags:
    starts_m, ends_m = np.reshape(spans, (-1, 2)).T
    return np.asarray(((starts_m <= along_m[..., None]) & (along_m[..., None] < ends_m)).any(-1))
