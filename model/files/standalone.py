"""A model with its preprocessing inside, for plain Keras."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from autopilot.model.files.card import Card
from autopilot.model.files.saving import serialised
from autopilot.model.runtime.backend import keras, tf
from autopilot.model.runtime.conversion import steadied
from autopilot.model.transform_layers import transformed
from autopilot.preprocessing.arrays import Floats, Pixels
from autopilot.preprocessing.transform import Transform

_STILL_TRUE = ("preprocessing", "imported_from", "network", "tracks")  # Of its history.


def standalone(network: keras.Model, card: Card) -> bytes:
    """It is a model file of ours too, whose transform does nothing."""
    size = card.transform.frame_size
    raw = Transform(frame_size=size, rows=(0, size[1]), size=size)
    frame = keras.Input(raw.input_shape, name="frame")
    image = transformed(frame, card.transform)
    # Nested, its layers may have the same names as the transform's, and flattening settles that.
    inner = keras.Model(network.inputs[0], network.outputs[0], name="steering_network")
    preprocessing = keras.Model(frame, image, name="preprocessing")
    whole = keras.Sequential([frame, preprocessing, inner, keras.layers.Reshape((1,))])
    history = {key: each for key, each in card.history.items() if key in _STILL_TRUE}
    with steadied(network):
        return serialised(whole, replace(card, transform=raw, history=history))


def steering_of_file(path: Path, frames: Pixels) -> Floats:
    """As the course's drive.py would get it. Only for a file that we have just written."""
    with tf.device("CPU"):
        plain = keras.models.load_model(path, compile=False)
        return np.ravel(plain.predict(frames, batch_size=8, verbose=0))
