"""What any Keras version's description says of a network, read with no TensorFlow."""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from autopilot.model.files.containers import StoredModel
from autopilot.model.runtime.noise import STRENGTH_OF_NOISE
from autopilot.preprocessing.errors import InputError
from autopilot.preprocessing.transform import MAX_SIDE_PX

MODELS = ("Sequential", "Model", "Functional")
MOST_LAYERS = 5000
_MOST_VALUES_PER_LAYER = 2**26
_SIZE_SETTINGS = ("units", "filters", "kernel_size", "depth_multiplier", "input_dim", "output_dim")
_MALFORMED = (LookupError, StopIteration, TypeError, ValueError, AttributeError, RecursionError)


@dataclass(frozen=True)
class Outline:
    input_shape: tuple[int, int, int]
    input_count: int
    further_outputs: tuple[str, ...]  # The names of those after the steering.
    is_random: bool  # It has dropout or noise that is called with training=True.

    @classmethod
    def of(cls, stored: StoredModel) -> "Outline":
        model = stored.config
        with understanding(stored.path):
            if model["class_name"] not in MODELS:
                raise InputError(
                    f"{stored.path} holds a {model['class_name'][:40]}, a class of its author's, "
                    "and code is never run. Give its code to `train.py --network`."
                )
            shape = _input_shape(model)
            inputs, outputs = (("",), ()) if model["class_name"] == "Sequential" else ends_of(model)
            is_random = _is_random(model, is_training=False)
        if len(shape) == 2:
            shape = (*shape, 1)
        sides_fit = all(isinstance(side, int) and 0 < side <= MAX_SIDE_PX for side in shape)
        if len(shape) != 3 or not sides_fit or shape[2] not in (1, 3):
            raise InputError(
                f"{stored.path} takes inputs of shape {shape}, "
                "not an image of height x width x 1 or 3 channels."
            )
        return cls((shape[0], shape[1], shape[2]), len(inputs), outputs[1:], is_random)


@contextmanager
def understanding(path: Path) -> Iterator[None]:
    try:
        yield
    except _MALFORMED as error:
        raise InputError(f"{path} does not describe a Keras network ({error!r}).") from error


def entries_of(model: dict[str, Any]) -> list[dict[str, Any]]:
    config = model["config"]
    return list(config if isinstance(config, list) else config["layers"])


def ends_of(model: dict[str, Any]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The names of a functional model's inputs, and of its outputs."""
    inputs, outputs = (model["config"][key] for key in ("input_layers", "output_layers"))
    return tuple(referenced_layers(inputs)), tuple(referenced_layers(outputs))


def referenced_layers(node: Any) -> Iterator[str]:
    """Every version writes a reference as [layer, call, output], at some depth."""
    if isinstance(node, list) and len(node) >= 3 and isinstance(node[0], str):
        yield node[0]
    elif isinstance(node, list | dict):
        for part in node.values() if isinstance(node, dict) else node:
            yield from referenced_layers(part)


def is_called_as_training(node: Any) -> bool:
    if isinstance(node, dict):
        return bool(node.get("kwargs", node).get("training"))
    return isinstance(node, list) and any(map(is_called_as_training, node))


def check_claimed_size(settings: Mapping[str, Any], input_channels: int) -> None:
    """Before Keras makes room for a layer's weights."""
    sizes = [settings.get(key) or 1 for key in _SIZE_SETTINGS]
    if "equation" in settings:
        sizes, input_channels = [[side or 1 for side in np.ravel(settings["output_shape"])]], 1
    claimed = math.prod(np.prod(each, dtype=float) for each in sizes) * input_channels
    if claimed > 2 * _MOST_VALUES_PER_LAYER:
        raise ValueError("it claims more weights than a model file may hold")


def check_output_size(shape: tuple[int | None, ...]) -> None:
    if not 0 < math.prod(side for side in shape[1:] if side is not None) <= _MOST_VALUES_PER_LAYER:
        raise ValueError(f"a layer's output has the shape {shape[1:]}")


def _input_shape(model: dict[str, Any]) -> tuple[Any, ...]:
    first = entries_of(model)[0]
    if model["class_name"] != "Sequential":
        name = ends_of(model)[0][0]
        first = next(entry for entry in entries_of(model) if entry["name"] == name)
    if first["class_name"] in MODELS:
        return _input_shape(first)
    shape = first["config"].get("batch_input_shape") or first["config"].get("batch_shape")
    shape = shape or model["config"]["build_input_shape"]
    return tuple(shape["items"] if isinstance(shape, dict) else shape)[1:]


def _is_random(entry: dict[str, Any], *, is_training: bool) -> bool:
    is_training = is_training or is_called_as_training(entry.get("inbound_nodes"))
    if entry["class_name"] in MODELS:
        return any(_is_random(each, is_training=is_training) for each in entries_of(entry))
    return is_training and entry["class_name"] in STRENGTH_OF_NOISE
