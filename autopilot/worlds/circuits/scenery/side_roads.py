"""Other roads that come alongside for a while. With no verge between, two look like one."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from autopilot.preprocessing.arrays import Flags, Floats
from autopilot.worlds.circuits.plan import Plan, Spans
from autopilot.worlds.circuits.road import STEP_M, Road

ACROSS = np.linspace(0, 1, 7)
_PARTING_M = 12.0  # How far off it has veered at each end.
_NARROWEST_VERGE_M = 0.5


class Paving(NamedTuple):
    grid_m: Floats  # Rows along it x ACROSS x 3.
    along_m: Floats
    is_laid: Flags  # False for rows that would fold inside a bend, or cover the circuit.


def touching(plan: Plan, side: int) -> Spans:
    """Where no kerb parts the circuit from another road on that side, but only paint and posts."""
    on_that_side = (each for each in plan.side_roads if each.side == side)
    return [each.span_m for each in on_that_side if each.gap_m < _NARROWEST_VERGE_M]


def side_roads(plan: Plan, road: Road) -> Iterator[Paving]:
    for (start_m, end_m), side, gap_m in plan.side_roads:
        along_m = np.arange(start_m, end_m, 2 * STEP_M)
        rows, gaps_m = (
            road.rows(along_m),
            gap_m + _PARTING_M * np.linspace(-1, 1, len(along_m)) ** 6,
        )
        out_m = road.half_width_m[rows, None] * (1 + 2 * ACROSS) + gaps_m[:, None]
        rightward = (road.beside(1.0) - road.middle_m)[rows, None]
        grid_m = road.middle_m[rows, None] + side * out_m[..., None] * rightward
        away_m = grid_m[:, -1, None, ::2] - road.middle_m[::4, ::2]
        is_laid = np.linalg.norm(away_m, axis=-1).min(axis=1) > 0.8 * out_m[:, -1]
        yield Paving(grid_m[:, :: int(side)], along_m, is_laid)
