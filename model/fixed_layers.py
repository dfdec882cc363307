"""Fixed linear maps of an image, as frozen stock layers."""

from typing import Any

import numpy as np

from autopilot.model.runtime.backend import keras
from autopilot.preprocessing.arrays import Floats


def resample(image: Any, down: Floats, across: Floats) -> Any:
    """Any library's resizing or blurring is two matrices, each of pixels before x pixels after."""
    height, width, channels = down.shape[1], across.shape[1], image.shape[3]
    image = _product(image, "bhwc,hy->bywc", down, (height, image.shape[2], channels))
    return _product(image, "bhwc,wx->bhxc", across, (height, width, channels))


def mix_channels(image: Any, matrix: Floats) -> Any:
    return _product(image, "bhwc,cd->bhwd", matrix, (*image.shape[1:3], matrix.shape[1]))


def _product(image: Any, equation: str, matrix: Floats, shape: tuple[int, ...]) -> Any:
    layer = keras.layers.EinsumDense(equation, shape, trainable=False)
    result = layer(image)
    layer.set_weights([np.asarray(matrix, np.float32)])
    return result
