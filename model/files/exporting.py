"""Writes a model as a TensorFlow SavedModel and for LiteRT, and checks both against Keras."""

import contextlib
import errno
import io
import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np

from autopilot.model.files.card import Card
from autopilot.model.runtime.backend import keras, tf
from autopilot.model.runtime.conversion import steadied, to_litert
from autopilot.model.runtime.engine import Engine
from autopilot.model.runtime.graph import one_or_all
from autopilot.model.runtime.native_logs import native_logs_hidden
from autopilot.preprocessing.arrays import Floats
from autopilot.preprocessing.errors import InputError
from autopilot.preprocessing.inputs import extra_shapes
from autopilot.preprocessing.transform import SCALING_FORMULAS

_TOLERANCE = 1e-4


def export(
    network: keras.Model, card: Card, examples: Sequence[Sequence[Floats]], folder: Path
) -> dict[str, float]:
    """Fill `folder`, and return how far each form, read back, is from Keras on the examples."""
    shapes = {"image": card.transform.input_shape, **extra_shapes(card.inputs)}
    inputs = one_or_all([keras.Input(shape, name=name) for name, shape in shapes.items()])
    with steadied(network):
        steering = tf.nest.flatten(network(inputs))[0]
        return _export(keras.Model(inputs, steering), card, examples, folder)


def _export(
    network: keras.Model, card: Card, examples: Sequence[Sequence[Floats]], folder: Path
) -> dict[str, float]:
    with native_logs_hidden(), contextlib.redirect_stdout(io.StringIO()):
        try:
            network.export(str(folder / "saved_model"))
        except tf.errors.OpError as error:  # The system's own words come last, as "; cause [Op]".
            cause = error.message.rpartition("; ")[2].partition(" [")[0]
            raise OSError(errno.EIO, cause) from error
    (folder / "model.tflite").write_bytes(to_litert(network))
    (folder / "transform.json").write_text(_description(network, card), encoding="utf-8")

    batch = one_or_all([np.stack(each) for each in zip(*examples, strict=True)])
    engine = Engine((folder / "model.tflite").read_bytes())
    with native_logs_hidden(), tf.device("CPU"):
        expected = np.ravel(network(batch, training=False))
        saved = tf.saved_model.load(str(folder / "saved_model"))
        results = {
            "SavedModel": np.ravel(saved.serve(batch)),
            "LiteRT": np.array([engine(*each)[0].item() for each in examples]),
        }
    for form, got in results.items():
        if not np.allclose(got, expected, rtol=_TOLERANCE, atol=_TOLERANCE):
            raise InputError(
                f"The {form} copy does not steer as Keras does, so nothing was written."
            )
    return {form: float(np.abs(got - expected).max()) for form, got in results.items()}


def _description(network: keras.Model, card: Card) -> str:
    description = {
        "steps": card.transform.describe(),
        "assumed": card.is_assumed,
        "transform": asdict(card.transform),
        "scaling": SCALING_FORMULAS[card.transform.scaling],
        "uses": card.inputs,
        "inputs": {each.name: each.shape[1:] for each in network.inputs},
        "state": "of speed / (10 m/s) - 1, throttle and brake (0 to 1), those that it uses",
        "output": "steering from -1 to 1 of full lock, positive to the right; clip it to that",
    }
    return json.dumps(description, indent=2) + "\n"
