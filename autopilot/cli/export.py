"""`autopilot export`."""

import argparse

from autopilot.exporting import write_folder, write_standalone
from autopilot.models import load
from autopilot.preprocessing.outputs import outside_recordings


def run(arguments: argparse.Namespace) -> None:
    model = load(arguments.model)
    if arguments.standalone:
        print(write_standalone(model, arguments.standalone, arguments.tracks).describe())
        return
    folder = arguments.output or outside_recordings(
        arguments.model.with_name(f"{arguments.model.stem}-export"), arguments.tracks
    )
    differences, frames = write_folder(model, folder, arguments.tracks)
    print(f"Wrote saved_model, model.tflite and transform.json in {folder}.")
    for form, difference in differences.items():
        print(f"{form} is within {difference:.1e} of Keras on {frames} frames.")
