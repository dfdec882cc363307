"""From a Keras network to LiteRT."""

import contextlib
import io
from collections.abc import Callable, Iterator

import numpy as np

from autopilot.model.files.legacy.layer_settings import RANDOM
from autopilot.model.networks import one_or_all
from autopilot.model.runtime.backend import keras, tf
from autopilot.model.runtime.engine import ConversionError, Engine
from autopilot.model.runtime.native_logs import native_logs_hidden
from autopilot.preprocessing.arrays import Floats

_TOLERANCE = 1e-4


@contextlib.contextmanager
def steadied(network: keras.Model) -> Iterator[None]:
    """Pauses dropout and noise that are on even outside training, so a frame has one steering."""
    random = [(each, RANDOM.get(type(each).__name__)) for each in network.layers]
    strengths = [(each, name, getattr(each, name)) for each, name in random if name]
    for layer, name, _ in strengths:
        setattr(layer, name, 0.0)
    try:
        yield
    finally:
        for layer, name, strength in strengths:
            setattr(layer, name, strength)


def to_litert(network: keras.Model, output: int = 0) -> bytes:
    """A LiteRT model of one output, for one frame at a time, checked against Keras."""
    with steadied(network):
        return _converted(network, output)


def _converted(network: keras.Model, output: int) -> bytes:
    inputs = [
        keras.Input(batch_shape=(1, *each.shape[1:]), name=each.name) for each in network.inputs
    ]
    try:
        with native_logs_hidden(), contextlib.redirect_stdout(io.StringIO()):
            outputs = tf.nest.flatten(network(one_or_all(inputs), training=False))
            single = keras.Model(one_or_all(inputs), outputs[output])
            flatbuffer = bytes(tf.lite.TFLiteConverter.from_keras_model(single).convert())
    except Exception as error:  # The converter's errors share no narrower class.
        raise ConversionError("LiteRT cannot convert it") from error
    probes = [np.random.default_rng(0).random(each.shape, np.float32) for each in inputs]
    with tf.device("CPU"):  # A GPU's default arithmetic is coarser than the tolerance.
        expected = np.asarray(single(one_or_all(probes)))[0]
    got = Engine(flatbuffer).run(*(each[0] for each in probes))
    if not np.allclose(got, expected, rtol=_TOLERANCE, atol=_TOLERANCE, equal_nan=True):
        raise ConversionError("its LiteRT copy gives other results")
    return flatbuffer


def keras_predictor(network: keras.Model) -> Callable[..., float]:
    """The slow way, for a network that cannot be converted."""

    def predict(*inputs: Floats) -> float:
        with steadied(network):
            outputs = network.predict_on_batch(one_or_all([each[None] for each in inputs]))
        return float(tf.nest.flatten(outputs)[0].item())

    return predict
