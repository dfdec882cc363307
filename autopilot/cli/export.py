"""`autopilot export`."""

import argparse

import cv2
import numpy as np

from autopilot.messages import say
from autopilot.model.files.card import Card
from autopilot.model.files.loading import ModelFile
from autopilot.preprocessing.arrays import Floats
from autopilot.preprocessing.files import atomic_folder
from autopilot.preprocessing.inputs import Readings, extra_arrays
from autopilot.preprocessing.outputs import outside_recordings
from autopilot.tracks import open_tracks
from autopilot.worlds.practice.world import World

_FRAMES = 24


def run(arguments: argparse.Namespace) -> None:
    model = ModelFile.read(arguments.model)
    card = model.usual_card(say)
    folder = arguments.output or outside_recordings(
        arguments.model.with_name(f"{arguments.model.stem}-export"), arguments.tracks
    )
    with atomic_folder(folder) as scratch:
        examples = _recorded_examples(card, arguments.tracks) or _practice_examples(card)
        from autopilot.model.files.exporting import export
        from autopilot.model.runtime.conversion import (
            steadied,  # Imported late, as they start TensorFlow.
        )

        with steadied(network := model.network()):
            differences = export(network, card, examples, scratch)
    print(f"Wrote saved_model, model.tflite and transform.json in {folder}.")
    for form, difference in differences.items():
        print(f"{form} is within {difference:.1e} of Keras on {len(examples)} frames.")


def _recorded_examples(card: Card, tracks: list[str]) -> list[list[Floats]]:
    examples = []
    with open_tracks(tracks) as recordings:
        for recording in recordings:
            card.check_fits(recording.manifest, recording.name)
            for row in np.linspace(0, len(recording) - 1, _FRAMES, dtype=int):
                readings = recording.readings(row, with_lidar="lidar" in card.inputs)
                examples.append(
                    [card.transform(recording.frame(row)), *extra_arrays(card.inputs, readings)]
                )
    return examples


def _practice_examples(card: Card) -> list[list[Floats]]:
    world, examples = World(0, "lake", 0), []
    for share in np.linspace(0, 1, _FRAMES):
        world.along_m = share * world.circuit.length_m
        world.place()
        frame = cv2.resize(world.renderer.render(world.vehicle.pose), card.transform.frame_size)
        readings = Readings(13 * share, 1 - share, share)
        examples.append([card.transform(frame), *extra_arrays(card.inputs, readings)])
    return examples
