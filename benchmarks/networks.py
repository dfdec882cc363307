"""Trains PilotNet and the example networks from a cold start, and then scores them.

Usage: python -m benchmarks.networks TRACK LAKE_TEST MOUNTAIN_TEST JUNGLE_TEST [NETWORK...]
"""

import sys
import tempfile
from pathlib import Path

import autopilot
from benchmarks.measuring import ROOT, run_command

_NETWORKS = ("pilotnet", "vgg", "residual", "transformer", "course")
_TEST_ROWS = ((0, 2500), (1230, 3015), None)


def main(track: str, lake: str, mountain: str, jungle: str, *networks: str) -> None:
    tests = [
        autopilot.read(*each) for each in zip((lake, mountain, jungle), _TEST_ROWS, strict=True)
    ]
    print("network, weights, seconds, MB, lake, with shadows, mountain, jungle, input")
    for name in networks or _NETWORKS:
        network = name if name == "pilotnet" else f"{ROOT / 'examples' / 'networks.py'}:{name}"
        with tempfile.TemporaryDirectory() as folder:
            options = "--tracks", Path(track).resolve(), "--network", network
            cost = run_command("train", *options, "--no-lap", cwd=Path(folder))
            model = autopilot.load(Path(folder, "model.h5"))
        scores = autopilot.evaluate(model, tests)
        scores[1:1] = autopilot.evaluate(model, tests[0], shadows=True)
        figures = model.file.weight_count, *cost.cells(), *(each.departures for each in scores)
        print(name, *figures, model.transform.describe(), sep=", ", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
