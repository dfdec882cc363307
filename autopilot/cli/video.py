"""`autopilot video`."""

import argparse

import cv2

from autopilot.cli.model_paths import default_model
from autopilot.messages import say
from autopilot.model.files.loading import ModelFile
from autopilot.preprocessing.recordings.manifest import Manifest
from autopilot.reports.lap_video import Overlaid, write_lap_video


def run(arguments: argparse.Namespace) -> None:
    cv2.setNumThreads(1)  # The encoder needs the other cores.
    overlaid = None
    if arguments.overlay or arguments.model:
        path = arguments.model or default_model()
        model = ModelFile.read(path)
        card = model.usual_card(say)
        card.check_fits(Manifest(), "the overlay")
        say(f"Showing what {path} looks at.")
        overlaid = Overlaid(model.driver(card, say), model.saliency(card))
    video = write_lap_video(arguments.folder, arguments.fps, overlaid, say, arguments.output)
    print(video.describe())
