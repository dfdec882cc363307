"""Keeps batch normalisation's running statistics, which driving uses, in step with the weights."""

import contextlib
from collections.abc import Iterator

from autopilot.model.runtime.backend import keras
from autopilot.model.runtime.graph import all_layers

_RENEWALS_AN_EPOCH = 10


@contextlib.contextmanager
def statistics_kept_fresh(network: keras.Model, steps_per_epoch: int) -> Iterator[None]:
    """MobileNet's momentum, for one, is meant for days of training, and here would never settle."""
    most = max(1 - _RENEWALS_AN_EPOCH / steps_per_epoch, 0.0)
    layers = (
        each for each in all_layers(network) if isinstance(each, keras.layers.BatchNormalization)
    )
    momenta = [(each, each.momentum) for each in layers]
    for layer, momentum in momenta:
        layer.momentum = min(momentum, most)
    try:
        yield
    finally:
        for layer, momentum in momenta:
            layer.momentum = momentum
