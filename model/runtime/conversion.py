"""From a Keras network to something that runs it on one frame at a time."""

import contextlib
import io
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from autopilot.model.policy import Run
from autopilot.model.runtime.backend import keras, tf
from autopilot.model.runtime.engine import ConversionError, Engine
from autopilot.model.runtime.graph import all_layers, one_or_all
from autopilot.model.runtime.native_logs import native_logs_hidden
from autopilot.model.runtime.noise import STRENGTH_OF_NOISE
from autopilot.preprocessing.arrays import Floats
from autopilot.preprocessing.errors import InputError, in_one_line

_TOLERANCE = 1e-4


@contextlib.contextmanager
def steadied(network: keras.Model) -> Iterator[None]:
    """Pauses dropout and noise that are on even outside training, so a frame has one steering."""
    noisy = [(each, STRENGTH_OF_NOISE.get(type(each).__name__)) for each in all_layers(network)]
    strengths = [(each, name, getattr(each, name)) for each, name in noisy if name]
    for layer, name, _ in strengths:
        setattr(layer, name, 0.0)
    try:
        yield
    finally:
        for layer, name, strength in strengths:
            setattr(layer, name, strength)


def to_litert(network: keras.Model) -> bytes:
    """A LiteRT model for one frame at a time, checked against Keras."""
    inputs = [
        keras.Input(batch_shape=(1, *each.shape[1:]), name=each.name) for each in network.inputs
    ]
    try:
        with steadied(network), native_logs_hidden(), contextlib.redirect_stdout(io.StringIO()):
            outputs = tf.nest.flatten(network(one_or_all(inputs), training=False))
            single = keras.Model(one_or_all(inputs), one_or_all(outputs))
            flatbuffer = bytes(tf.lite.TFLiteConverter.from_keras_model(single).convert())
    except Exception as error:  # The converter's errors share no narrower class.
        raise ConversionError("LiteRT cannot convert it") from error
    probes = probes_for(network)
    if not agree(Engine(flatbuffer)(*probes), run_once(network, *probes)):
        raise ConversionError("its LiteRT copy gives other results")
    return flatbuffer


def on_keras(network: keras.Model) -> Run:
    """The slow way, for a network that cannot be converted."""

    def call(*inputs: Any) -> Any:
        with steadied(network):
            outputs = network(one_or_all([each[None] for each in inputs]), training=False)
        return [each[0] for each in tf.nest.flatten(outputs)]

    compiled = tf.function(call, autograph=False)
    try:
        compiled(*probes_for(network))
    except Exception as error:  # Keras meets impossible settings with errors of every kind.
        raise InputError(f"Keras cannot run the network: {in_one_line(error)}") from error
    return lambda *inputs: list(map(np.asarray, compiled(*inputs)))


def fastest_run(network: keras.Model) -> Run:
    try:
        return Engine(to_litert(network))
    except ConversionError:
        return on_keras(network)


def probes_for(network: keras.Model) -> list[Floats]:
    return [np.random.default_rng(0).random(each.shape[1:], np.float32) for each in network.inputs]


def run_once(network: keras.Model, *inputs: Floats) -> list[Floats]:
    # A GPU's default arithmetic is coarser than the tolerance.
    with steadied(network), tf.device("CPU"):
        outputs = network(one_or_all([each[None] for each in inputs]), training=False)
    return [np.asarray(each)[0] for each in tf.nest.flatten(outputs)]


def agree(got: Sequence[Floats], expected: Sequence[Floats]) -> bool:
    return all(
        np.allclose(*pair, rtol=_TOLERANCE, atol=_TOLERANCE, equal_nan=True)
        for pair in zip(got, expected, strict=True)
    )
