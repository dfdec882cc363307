"""Writes a model in forms that need nothing of ours."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from autopilot.drivers import as_model
from autopilot.messages import say
from autopilot.model.files.card import Card
from autopilot.model.policy import within_lock
from autopilot.models import Model, check_model_output
from autopilot.preprocessing.arrays import Pixels
from autopilot.preprocessing.errors import InputError
from autopilot.preprocessing.files import atomic_folder
from autopilot.preprocessing.inputs import IMAGE_ONLY, Readings, extra_arrays
from autopilot.preprocessing.outputs import Output, write_output
from autopilot.tracks import AnyPath, Tracks, open_tracks
from autopilot.worlds.circuits.circuit import open_circuit
from autopilot.worlds.circuits.placing import Place, pose_at

_FRAMES = 24
_STANDALONE_TOLERANCE = 0.01

Example = tuple[Pixels, Readings]


def export_standalone(model: Model | AnyPath, path: AnyPath, tracks: Tracks = ()) -> Path:
    """Write a plain Keras model that takes the raw frame, with the preprocessing inside it.

    `keras.models.load_model` opens it without this package, so the course's drive.py can drive it.

    Args:
        model: A Model, or a file's path.
        path: A name that ends in .h5. An earlier file is kept.
        tracks: The frames to check it on, within 0.01. Default: the 3D lake's.

    Returns:
        Where it went, which differs only if that file could not be replaced.
    """
    output = write_standalone(as_model(model, say), Path(path), tracks)
    say(output.describe())
    return output.path


def write_standalone(model: Model, path: Path, tracks: Tracks) -> Output:
    check_model_output(path, [model.file.path])
    if model.card.inputs != IMAGE_ONLY:
        raise InputError(
            f"{model.name} takes {', '.join(model.card.inputs)}, and a standalone model is given "
            "only the frame. Train one without --inputs."
        )
    frames = np.stack([frame for frame, _ in _examples(model.card, tracks)])
    from autopilot.model.files.standalone import standalone, steering_of_file  # Starts TensorFlow.

    content = standalone(model.file.network(), model.card)
    ours = within_lock([model.policy.predict(frame).steering for frame in frames])
    with write_output(path) as output:
        output.scratch.write_bytes(content)
        difference = np.abs(within_lock(steering_of_file(output.scratch, frames)) - ours).max()
        if not difference <= _STANDALONE_TOLERANCE:
            raise InputError(
                f"The standalone copy steers up to {difference:.3f} differently, so nothing was "
                "written."
            )
    check = f"In plain Keras it is within {difference:.1e} of our steering on {len(frames)} frames."
    output.remark = f"{output.remark} {check}".strip()
    return output


def write_folder(model: Model, folder: Path, tracks: Tracks) -> tuple[dict[str, float], int]:
    """A SavedModel and a LiteRT model: how far each is from Keras, and on how many frames."""
    card = model.card
    with atomic_folder(folder) as scratch:
        examples = [
            [card.transform(frame), *extra_arrays(card.inputs, readings)]
            for frame, readings in _examples(card, tracks)
        ]
        from autopilot.model.files.exporting import export  # Late, as it starts TensorFlow.

        return export(model.file.network(), card, examples, scratch), len(examples)


def _examples(card: Card, tracks: Tracks) -> Sequence[Example]:
    if not tracks:
        return _practice_examples(card)
    examples = []
    for recording in open_tracks(tracks):
        card.check_fits(recording.manifest, recording.name)
        rows = np.linspace(0, len(recording) - 1, _FRAMES, dtype=int)
        examples += [(recording.frame(row), recording.readings(row)) for row in rows]
    return examples


def _practice_examples(card: Card) -> list[Example]:
    circuit, examples = open_circuit("lake"), []
    for share in np.linspace(0, 1, _FRAMES):
        pose = pose_at(circuit.road, Place(share * circuit.road.length_m))
        frame = cv2.resize(circuit.renderer.render(pose)[0], card.transform.frame_size)
        examples.append((frame, Readings(13 * share, 1 - share, share)))
    return examples
