"""VisualBackProp (Bojarski et al. 2016) as a network of its own, from image to mask.

From the last convolution back, the mask is spread over the inputs that each cell saw, and
multiplied by each convolution's mean activation.
"""

from typing import Any

import numpy as np

from autopilot.model.runtime.backend import keras
from autopilot.model.runtime.engine import ConversionError
from autopilot.model.runtime.graph import main_path
from autopilot.preprocessing.arrays import Floats


def visual_backprop_network(network: keras.Model) -> keras.Model:
    ops = keras.ops
    image, path = main_path(network)
    mask = None
    for layer, source, tensor in reversed(path):
        is_convolution = hasattr(layer, "kernel_size") and len(tensor.shape) == 4
        if is_convolution:
            activity = ops.mean(ops.relu(tensor), axis=-1)
            mask = activity if mask is None else mask * activity
            mask /= ops.max(mask, axis=(1, 2), keepdims=True) + 1e-20
        is_turned = isinstance(layer, keras.layers.Permute)
        resizes = source.shape[1:3] != tensor.shape[1:3] and not is_turned
        if mask is not None and len(source.shape) == 4 and (is_convolution or resizes):
            down, across = (_spreading(layer, axis, source, mask) for axis in (0, 1))
            for spreading in (across, down):
                mask = ops.transpose(ops.matmul(mask, spreading), (0, 2, 1))
    if mask is None:
        raise ConversionError("it has no convolution")
    return keras.Model(image, mask)


def _spreading(layer: Any, axis: int, source: Any, mask: Any) -> Floats:
    """Outputs x inputs along one axis: which of the layer's inputs each of its outputs saw."""
    inputs, outputs = source.shape[axis + 1], mask.shape[axis + 1]
    stride, start = inputs / outputs, 0.0  # As in resizing.
    window = max(stride, 1)
    if size := getattr(layer, "kernel_size", None) or getattr(layer, "pool_size", None):
        window, stride = size[axis], layer.strides[axis]
        start = -(max((outputs - 1) * stride + window - inputs, 0) // 2)
    elif isinstance(layer, keras.layers.Cropping2D):
        window, stride, start = 1, 1, layer.cropping[axis][0]
    elif isinstance(layer, keras.layers.ZeroPadding2D):
        window, stride, start = 1, 1, -layer.padding[axis][0]
    position = np.arange(inputs) - np.floor(start + stride * np.arange(outputs))[:, None]
    saw = (position >= 0) & (position < window)
    return np.asarray(saw / np.maximum(saw.sum(axis=0), 1), np.float32)
