"""`autopilot train`."""

import argparse
import time
from dataclasses import fields
from pathlib import Path

from autopilot.cli.arguments import named
from autopilot.model.options import Options
from autopilot.models import check_model_output
from autopilot.preprocessing.outputs import outside_recordings
from autopilot.training import train


def run(arguments: argparse.Namespace) -> None:
    started_s = time.perf_counter()
    target = arguments.output or outside_recordings(Path("model.h5"), arguments.tracks)
    check_model_output(target)
    options = named(arguments, "seed", "start", "lap", *(each.name for each in fields(Options)))
    model = train(arguments.tracks, arguments.network, **options)
    print(f"Chose epoch {model.history['chosen_epoch']}.", end=" ")
    paths = []
    for output in model.write(target):
        print(output.describe())
        paths.append(output.path)
    print(model.verdict)
    model.saliency()  # Converted now, while TensorFlow is up, so that drive.py starts at once.
    is_driveable = model.card.camera == "simulator"
    following = f"python drive.py {paths[0]}" if is_driveable else "autopilot evaluate"
    print(f"That took {time.perf_counter() - started_s:.0f} s. Next: {following}")
