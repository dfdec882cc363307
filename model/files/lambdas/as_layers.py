"""Does what a Lambda was found to do, with stock layers."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from autopilot.model.files.lambdas.operations import Crop, MixChannels, Operation, Resize, Scale
from autopilot.model.fixed_layers import mix_channels, mix_columns, mix_rows
from autopilot.model.runtime.backend import keras, tf
from autopilot.preprocessing.arrays import Floats


def apply_operations(operations: Iterable[Operation], tensor: Any) -> Any:
    for operation in operations:
        tensor = _operate(operation, tensor)
    return tensor


def _operate(operation: Operation, tensor: Any) -> Any:
    if isinstance(operation, Scale):
        return keras.layers.Rescaling(operation.factor, operation.offset)(tensor)
    _, height, width, _ = tensor.shape
    match operation:
        case Crop(rows, columns):
            kept = range(height)[slice(*rows)], range(width)[slice(*columns)]
            margins = (kept[0].start, height - kept[0].stop), (kept[1].start, width - kept[1].stop)
            return keras.layers.Cropping2D(margins)(tensor)
        case MixChannels(weights):
            return mix_channels(tensor, np.array(weights)[:, None])
        case Resize():
            tensor = mix_rows(tensor, _resizing_matrix(operation, height, operation.height))
            return mix_columns(tensor, _resizing_matrix(operation, width, operation.width))


def _resizing_matrix(resize: Resize, before: int, after: int) -> Floats:
    impulses = np.eye(before, dtype=np.float32)[:, :, None, None]
    if resize.half_pixel_centres:
        resized = tf.image.resize(impulses, (after, 1), resize.method)
    else:
        method = ("bilinear", "nearest", "bicubic", "area").index(resize.method)
        resized = tf.compat.v1.image.resize(impulses, (after, 1), method, resize.align_corners)
    return np.asarray(resized)[:, :, 0, 0]
