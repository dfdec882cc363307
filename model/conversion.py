"""From a Keras network to LiteRT."""

import contextlib
import io

import numpy as np

from model.backend import keras, tf
from model.engine import ConversionError, Engine
from model.native_logs import native_logs_hidden

_TOLERANCE = 1e-4


def to_litert(network: keras.Model) -> bytes:
    """A LiteRT model that takes one frame at a time, and has been checked against Keras."""
    shape = network.inputs[0].shape[1:]
    image = keras.Input(batch_shape=(1, *shape))
    try:
        with native_logs_hidden(), contextlib.redirect_stdout(io.StringIO()):
            single = keras.Model(image, network(image, training=False))
            flatbuffer = bytes(tf.lite.TFLiteConverter.from_keras_model(single).convert())
    except Exception as error:  # The converter's errors share no narrower class.
        raise ConversionError("LiteRT cannot convert it") from error
    probe = np.random.default_rng(0).random(shape, np.float32)
    with tf.device("CPU"):  # A GPU's default arithmetic is coarser than the tolerance.
        expected = np.asarray(single(probe[None]))[0]
    got = Engine(flatbuffer).run(probe)
    if not np.allclose(got, expected, rtol=_TOLERANCE, atol=_TOLERANCE, equal_nan=True):
        raise ConversionError("its LiteRT copy gives other results")
    return flatbuffer
