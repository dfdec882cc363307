"""Trains the default recipe with each part left out, and scores it on roads that are no test.

Usage: python -m benchmarks.ablation FOLDER TRACK LAKE2 JUNGLE [RUN...]

A run is a variant and a seed, such as adam-2. The default is every variant, with three seeds.
Models are kept in FOLDER and used again, since the whole table takes hours.
"""

import sys
from pathlib import Path

import numpy as np

import autopilot
from autopilot.model.ablation import PARTS
from benchmarks.measuring import run_command

_VARIANTS = {
    "whole": (),
    **{part: ("--without", part) for part in PARTS if part != "balancing"},
    "adam": ("--optimiser", "adam"),
}
_CIRCUITS = (1006, 1007, 1008, 1009, 2006, 2007)
_WEATHER = "rain:3+dirt:2"
_ROWS = (0, 2000)


def main(folder: str, track: str, lake2: str, jungle: str, *runs: str) -> None:
    recordings = [autopilot.read(each, _ROWS) for each in (lake2, jungle)]
    print("run, 3D departures, 3D mean offset m, in weather, jungle replay, affinity, wobble")
    for run in runs or (f"{name}-{seed}" for name in _VARIANTS for seed in range(3)):
        name, seed = run.rsplit("-", 1)
        if not (model := Path(folder, f"{run}.h5").resolve()).exists():
            common = "--tracks", Path(track).resolve(), "--seed", seed, "--no-lap", "-o", model
            run_command("train", *common, *_VARIANTS[name], cwd=model.parent)
        laps = autopilot.lap(model, _CIRCUITS, speed_mph=30)
        in_weather = autopilot.lap(model, _CIRCUITS[:2], speed_mph=30, perturb=_WEATHER)
        on_lake, on_jungle = autopilot.evaluate(model, recordings)
        figures = (
            sum(each.departures for each in laps),
            f"{np.mean([each.mean_offset_m for each in laps]):.2f}",
            sum(each.departures for each in in_weather),
            on_jungle.departures,
            on_lake.warp_affinity and f"{on_lake.warp_affinity:.2f}",
            f"{on_lake.wobble:.3f}",
        )
        print(run, *figures, sep=", ", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
