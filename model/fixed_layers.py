"""Fixed linear maps of an image, as frozen stock layers."""

from typing import Any

import numpy as np

from autopilot.model.runtime.backend import keras
from autopilot.preprocessing.arrays import Floats


def mix_rows(image: Any, matrix: Floats) -> Any:
    """Any library's resizing is this and `mix_columns`. A matrix is pixels before x after."""
    return _product(image, "bhwc,hy->bywc", matrix, (matrix.shape[1], *image.shape[2:]))


def mix_columns(image: Any, matrix: Floats) -> Any:
    _, height, _, channels = image.shape
    return _product(image, "bhwc,wx->bhxc", matrix, (height, matrix.shape[1], channels))


def mix_channels(image: Any, matrix: Floats) -> Any:
    return _product(image, "bhwc,cd->bhwd", matrix, (*image.shape[1:3], matrix.shape[1]))


def _product(image: Any, equation: str, matrix: Floats, shape: tuple[int, ...]) -> Any:
    layer = keras.layers.EinsumDense(equation, shape, trainable=False)
    result = layer(image)
    layer.set_weights([np.asarray(matrix, np.float32)])
    return result
