"""Builds a blueprint as a network of stock Keras 3 layers, with no Lambda."""

import math
import re
from typing import Any

import numpy as np

from autopilot.model.files.lambdas.operations import Crop, MixChannels, Operation, Resize, Scale
from autopilot.model.files.legacy.blueprint import INPUT, Blueprint, Layer
from autopilot.model.files.legacy.layer_settings import RANDOM
from autopilot.model.networks import one_or_all
from autopilot.model.runtime.backend import keras, tf
from autopilot.preprocessing.arrays import Floats
from autopilot.preprocessing.errors import InputError

_MOST_VALUES_PER_LAYER = 2**26
_SIZE_SETTINGS = ("units", "filters", "kernel_size", "depth_multiplier", "output_shape")


def rebuild(blueprint: Blueprint) -> keras.Model:
    tensors = {INPUT: keras.Input(blueprint.input_shape, name="image")}
    tensors |= {
        name: keras.Input(shape, name=name) for name, shape in blueprint.extra_inputs.items()
    }
    inputs = list(tensors.values())
    for layer in blueprint.layers:
        try:
            tensors[layer.name] = _apply(layer, [tensors[name] for name in layer.inputs])
        except Exception as error:  # Keras meets impossible settings with errors of every kind.
            cause = " ".join(str(error).split())[:200]
            raise InputError(
                f"{blueprint.path}: the layer {layer.name!r} is damaged: {cause}"
            ) from error
    output, *road = (tensors[name] for name in blueprint.outputs)
    if np.prod(output.shape[1:]) != 1:
        raise InputError(
            f"{blueprint.path} gives outputs of shape {output.shape[1:]}, not one steering value."
        )
    return keras.Model(one_or_all(inputs), one_or_all([output, *road]))


def _apply(layer: Layer, inputs: list[Any]) -> Any:
    tensor = inputs[0] if len(inputs) == 1 else inputs
    if layer.kind == "Lambda":
        for operation in layer.operations:
            tensor = _operate(operation, tensor)
        return tensor
    if layer.kind == "FrameNormalization":
        return _normalise_each_frame(layer, tensor)
    sizes = [np.prod(layer.settings.get(key, 1), dtype=float) for key in _SIZE_SETTINGS]
    if math.prod(sizes) * inputs[0].shape[-1] > 2 * _MOST_VALUES_PER_LAYER:
        raise ValueError("it claims more weights than a model file may hold")
    # The prefix keeps these names apart from those that Keras makes up for the added layers.
    name = "stored_" + re.sub(r"\W", "_", layer.name.removeprefix("stored_"), flags=re.ASCII)
    name = "road" if layer.name == "road" else name
    built = getattr(keras.layers, layer.kind)(name=name, **layer.settings)
    minds_training = layer.kind in (*RANDOM, "BatchNormalization")
    call = {"training": True} if layer.always_training and minds_training else {}
    return _with_weights(built, tensor, layer.weights, **call)


def _with_weights(built: keras.Layer, tensor: Any, weights: tuple[Floats, ...], **call: Any) -> Any:
    result = built(tensor, **call)
    wanted = [tuple(variable.shape) for variable in built.weights]
    if wanted != [each.shape for each in weights]:
        raise ValueError(
            f"it needs weights of {wanted}, and has {[each.shape for each in weights]}"
        )
    if not 0 < math.prod(result.shape[1:]) <= _MOST_VALUES_PER_LAYER:
        raise ValueError(f"its output has the shape {result.shape[1:]}")
    built.set_weights(weights)
    return result


def _operate(operation: Operation, tensor: Any) -> Any:
    if isinstance(operation, Scale):
        return keras.layers.Rescaling(operation.factor, operation.offset)(tensor)
    _, height, width, channels = tensor.shape
    match operation:
        case Crop(rows, columns):
            kept = range(height)[slice(*rows)], range(width)[slice(*columns)]
            margins = (kept[0].start, height - kept[0].stop), (kept[1].start, width - kept[1].stop)
            return keras.layers.Cropping2D(margins)(tensor)
        case MixChannels(weights):
            mix = keras.layers.EinsumDense("bhwc,cd->bhwd", (height, width, 1), trainable=False)
            return _with_weights(mix, tensor, (np.array(weights, np.float32)[:, None],))
        case Resize():
            # No stock layer resizes as TensorFlow 1 did, but any resizing is two matrix products.
            for equation, before, after, shape in (
                ("bhwc,hy->bywc", height, operation.height, (operation.height, width, channels)),
                (
                    "bhwc,wx->bhxc",
                    width,
                    operation.width,
                    (operation.height, operation.width, channels),
                ),
            ):
                product = keras.layers.EinsumDense(equation, shape, trainable=False)
                tensor = _with_weights(
                    product, tensor, (_resizing_matrix(operation, before, after),)
                )
            return tensor


def _resizing_matrix(resize: Resize, before: int, after: int) -> Floats:
    impulses = np.eye(before, dtype=np.float32)[:, :, None, None]
    if resize.half_pixel_centres:
        resized = tf.image.resize(impulses, (after, 1), resize.method)
    else:
        method = ("bilinear", "nearest", "bicubic", "area").index(resize.method)
        resized = tf.compat.v1.image.resize(impulses, (after, 1), method, resize.align_corners)
    return np.asarray(resized)[:, :, 0, 0]


def _normalise_each_frame(layer: Layer, tensor: Any) -> Any:
    if len(tensor.shape) != 4:
        raise ValueError("in mode 2 it gives the same output for every single frame")
    order = [1, 2, 3]
    axis = layer.settings.get("axis", -1) % 4
    order[axis - 1], order[2] = 3, axis
    normalise = keras.layers.GroupNormalization(groups=-1, epsilon=layer.settings["epsilon"])
    normalised = _with_weights(normalise, keras.layers.Permute(order)(tensor), layer.weights[:2])
    return keras.layers.Permute(order)(normalised)
