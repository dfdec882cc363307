"""Gives both views of a pair the same dropout.

The consistency loss would otherwise count dropout's noise as disagreement, and the network would
learn to steer timidly, since that is the one way to lessen it.
"""

import contextlib
import functools
from collections.abc import Callable, Iterator
from typing import Any

from autopilot.model.runtime.backend import keras, tf
from autopilot.model.runtime.graph import all_layers


@contextlib.contextmanager
def dropout_shared(network: keras.Model, pairs: int) -> Iterator[None]:
    multiplying = keras.layers.Dropout, keras.layers.GaussianDropout  # The spatial ones are too.
    layers = [each for each in all_layers(network) if pairs and isinstance(each, multiplying)]
    for layer in layers:
        vars(layer)["call"] = functools.partial(_dropped_alike, layer.call, pairs)
    try:
        yield
    finally:
        for layer in layers:
            del vars(layer)["call"]


def _dropped_alike(call: Callable[..., Any], pairs: int, inputs: Any, **keywords: Any) -> Any:
    mask = call(tf.ones_like(inputs), **keywords)
    return inputs * tf.concat([mask[:pairs], mask[:pairs], mask[2 * pairs :]], axis=0)
