"""How long Stop takes on the practice car, and how far the car moves once it is at rest.

Usage: python -m benchmarks.parking
"""

import itertools

import numpy as np

from autopilot.cli.output import print_table
from autopilot.preprocessing.geometry.car import PHYSICS_STEP_S
from tests.support.driving import Drive

_SLOPES, _SPEEDS_MPH, _SEEDS = np.linspace(-0.3, 0.3, 13), (4, 9, 20, 30), range(100, 104)
_AT_REST_MPS = 0.05


def _stop_and_go(slope: float, speed_mph: float, rate: int, seed: int) -> tuple[float, ...]:
    drive = Drive(slope, speed_mph, rate, paired=bool(seed % 2), seed=seed)
    drive.run(10)
    drive.cruise.stopped = True
    speeds_mps = np.abs(drive.run(30))
    at_rest = np.flatnonzero(speeds_mps < _AT_REST_MPS)[0]
    drive.cruise.stopped = False
    rolled_back = -min(drive.run(5).cumsum().min(), 0)
    return tuple(np.array([at_rest, speeds_mps[at_rest:].sum(), rolled_back]) * PHYSICS_STEP_S)


def main() -> None:
    rows = [("messages a second", "median s", "95% s", "longest s", "moved m", "back on Go m")]
    for rate in (10, 30, 120):
        cases = itertools.product(_SLOPES, _SPEEDS_MPH, [rate], _SEEDS)
        seconds, *moved_m = np.transpose(list(itertools.starmap(_stop_and_go, cases)))
        figures = *np.percentile(seconds, (50, 95, 100)), *map(max, moved_m)
        rows.append((str(rate), *(f"{each:.2f}" for each in figures)))  # type: ignore[arg-type]
    print_table(rows, text_columns=1)


if __name__ == "__main__":
    main()
