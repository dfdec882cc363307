"""How fast the 3D world is drawn on one core, and how much quicker `lap` is than watching.

Usage: python -m benchmarks.laps
"""

import json
import statistics
import tempfile
import time
from pathlib import Path

import numpy as np

from autopilot.cli.output import print_table
from autopilot.preprocessing.frames import opencv_on_one_thread
from autopilot.worlds.circuits.circuit import open_circuit
from autopilot.worlds.circuits.placing import Place, pose_at
from benchmarks.measuring import OUTPUT, run_command

_TURNS, _FRAMES = 5, 300
_COMMANDS = (
    "lap",
    "lap --speed 30",
    "lap --circuit lake",
    "lap --circuit jungle",
    "lap --circuit 1009",
    "lap --perturb rain",
    "lap --report",
    "simulate --record practice-lap",
)


@opencv_on_one_thread()
def _frames_per_s(name: str) -> float:
    circuit, times_s = open_circuit(name), []
    along_m = np.linspace(0, circuit.road.length_m, _FRAMES)
    poses = [pose_at(circuit.road, Place(each)) for each in along_m]
    for _ in range(_TURNS):
        started_s = time.perf_counter()
        for pose in poses:
            circuit.renderer.render(pose)
        times_s.append(time.perf_counter() - started_s)
    return _FRAMES / statistics.median(times_s)


def main() -> None:
    for name in ("lake", "jungle", "1000", "1009"):
        print(f"{name}: {_frames_per_s(name):.0f} frames a second")
    rows = [("command", "seconds", "MB", "driven s", "ratio")]
    with tempfile.TemporaryDirectory() as name:
        for command in _COMMANDS:
            costs = [run_command(*command.split(), "--json", cwd=Path(name)) for _ in range(3)]
            lines = Path(name, OUTPUT).read_text().splitlines()
            laps = [json.loads(line) for line in lines if line.startswith("{")]
            driven_s = sum(lap.get("lap_s") or lap["seconds"] for lap in laps)
            cost = statistics.median_low(costs)
            rows.append(
                (command, *cost.cells(), f"{driven_s:.0f}", f"{driven_s / cost.seconds:.0f}")
            )
    print_table(rows, text_columns=1)


if __name__ == "__main__":
    main()
