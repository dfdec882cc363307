"""Builds a blueprint as a network of stock Keras 3 layers, with no Lambda."""

import re
from typing import Any

from autopilot.model.files.lambdas.as_layers import apply_operations
from autopilot.model.files.legacy.blueprint import INPUT, Blueprint, Layer
from autopilot.model.files.outline import check_claimed_size, check_output_size
from autopilot.model.runtime.backend import keras
from autopilot.model.runtime.noise import STRENGTH_OF_NOISE
from autopilot.preprocessing.arrays import Floats
from autopilot.preprocessing.errors import InputError, in_one_line


def rebuild(blueprint: Blueprint, input_shape: tuple[int, ...]) -> keras.Model:
    tensors = {INPUT: keras.Input(input_shape, name="image")}
    for layer in blueprint.layers:
        try:
            tensors[layer.name] = _apply(layer, [tensors[name] for name in layer.inputs])
        except Exception as error:  # Keras meets impossible settings with errors of every kind.
            raise InputError(
                f"{blueprint.path}: the layer {layer.name!r} is damaged: {in_one_line(error)}"
            ) from error
    return keras.Model(tensors[INPUT], tensors[blueprint.output])


def _apply(layer: Layer, inputs: list[Any]) -> Any:
    tensor = inputs[0] if len(inputs) == 1 else inputs
    if layer.kind == "Lambda":
        return apply_operations(layer.operations, tensor)
    if layer.kind == "FrameNormalization":
        return _normalise_each_frame(layer, tensor)
    check_claimed_size(layer.settings, inputs[0].shape[-1])
    # The prefix keeps these names apart from those that Keras makes up for the added layers.
    name = "stored_" + re.sub(r"\W", "_", layer.name, flags=re.ASCII)
    built = getattr(keras.layers, layer.kind)(name=name, **layer.settings)
    minds_training = layer.kind in (*STRENGTH_OF_NOISE, "BatchNormalization")
    call = {"training": True} if layer.always_training and minds_training else {}
    return _with_weights(built, tensor, layer.weights, **call)


def _with_weights(built: keras.Layer, tensor: Any, weights: tuple[Floats, ...], **call: Any) -> Any:
    result = built(tensor, **call)
    wanted = [tuple(variable.shape) for variable in built.weights]
    if wanted != [each.shape for each in weights]:
        raise ValueError(
            f"it needs weights of {wanted}, and has {[each.shape for each in weights]}"
        )
    check_output_size(result.shape)
    built.set_weights(weights)
    if isinstance(built, keras.layers.Normalization):
        built.finalize_state()
    return result


def _normalise_each_frame(layer: Layer, tensor: Any) -> Any:
    if len(tensor.shape) != 4:
        raise ValueError("in mode 2 it gives the same output for every single frame")
    order = [1, 2, 3]
    axis = layer.settings.get("axis", -1) % 4
    order[axis - 1], order[2] = 3, axis
    normalise = keras.layers.GroupNormalization(groups=-1, epsilon=layer.settings["epsilon"])
    normalised = _with_weights(normalise, keras.layers.Permute(order)(tensor), layer.weights[:2])
    return keras.layers.Permute(order)(normalised)
