"""`autopilot video`."""

import argparse

from autopilot.filming import write_lap_video
from autopilot.models import load


def run(arguments: argparse.Namespace) -> None:
    model = load(arguments.model) if arguments.overlay or arguments.model else None
    print(write_lap_video(arguments.folder, arguments.fps, model, arguments.output).describe())
