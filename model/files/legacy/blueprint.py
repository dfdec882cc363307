"""A stored model as a flat, checked list of layers. Making one needs no TensorFlow."""

import hashlib
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from autopilot.model.files.containers import StoredModel
from autopilot.model.files.lambdas.marshalled import UnrecognisedError
from autopilot.model.files.lambdas.operations import Operation, Scale
from autopilot.model.files.lambdas.tracing import read_formula, recognise
from autopilot.model.files.legacy.layer_settings import (
    MODELS,
    RANDOM,
    UnsupportedLayerError,
    modern_kind,
    modern_settings,
)
from autopilot.model.files.legacy.weight_names import share_out
from autopilot.preprocessing.arrays import Floats
from autopilot.preprocessing.errors import InputError
from autopilot.preprocessing.transform import MAX_SIDE_PX

_MOST_LAYERS = 2000
_ENDS = ("input_layers", "output_layers")
INPUT = "(image)"


@dataclass(frozen=True)
class Layer:
    name: str
    inputs: tuple[str, ...]
    kind: str
    settings: dict[str, Any] = field(default_factory=dict)
    operations: tuple[Operation, ...] = ()  # Of a Lambda.
    weights: tuple[Floats, ...] = field(default=(), repr=False)
    always_training: bool = False  # Called with training=True, as in Monte Carlo dropout.


@dataclass(frozen=True)
class Blueprint:
    path: Path
    input_shape: tuple[int, int, int]
    layers: tuple[Layer, ...]
    outputs: tuple[str, ...]  # The steering, then the road head if there is one.
    extra_inputs: dict[str, tuple[int, ...]]
    keras_version: str

    @cached_property
    def digest(self) -> bytes:
        digest = hashlib.sha256(
            repr((self.input_shape, self.extra_inputs, self.layers, self.outputs)).encode()
        )
        for layer in self.layers:
            for weights in layer.weights:
                digest.update(weights.tobytes())
        return digest.digest()

    @property
    def input_scale(self) -> Scale | None:
        """What is done to pixel values before the first weights; None if they are normalised."""
        whole = Scale()
        for layer in self.layers:
            if layer.kind.endswith("Normalization"):
                return None
            if layer.weights:
                break
            rescaling = Scale(layer.settings.get("scale", 1), layer.settings.get("offset", 0))
            for step in (rescaling, *layer.operations):
                if isinstance(step, Scale):
                    if np.ndim(step.factor) or np.ndim(step.offset):  # Channel by channel.
                        return None
                    whole = Scale(
                        whole.factor * step.factor, whole.offset * step.factor + step.offset
                    )
        return whole

    @property
    def is_random(self) -> bool:
        return any(each.always_training and each.kind in RANDOM for each in self.layers)

    @property
    def scales_its_input(self) -> bool:
        return self.input_scale != Scale()


def make_blueprint(
    stored: StoredModel, formulas: Mapping[str, str], extra_inputs: dict[str, tuple[int, ...]]
) -> Blueprint:
    """`formulas` says what named layers compute, where the file cannot be trusted to."""
    flattening = _Flattening(stored, formulas)
    try:
        shape = _input_shape(stored.config)
        outputs = flattening.add_model(stored.config, (INPUT, *extra_inputs), "", stored.weights)
    except (
        LookupError,
        StopIteration,
        TypeError,
        ValueError,
        AttributeError,
        RecursionError,
    ) as error:
        raise InputError(f"{stored.path} does not describe a Keras network ({error!r}).") from error
    if flattening.unused_formulas:
        raise InputError(f"{stored.path} has no layer {min(flattening.unused_formulas)!r}.")
    if len(shape) == 2:
        shape = (*shape, 1)
    sides_fit = all(isinstance(side, int) and 0 < side <= MAX_SIDE_PX for side in shape)
    if len(shape) != 3 or not sides_fit or shape[2] not in (1, 3):
        raise InputError(
            f"{stored.path} takes inputs of shape {shape}, "
            "not an image of height x width x 1 or 3 channels."
        )
    image_shape, layers = (shape[0], shape[1], shape[2]), tuple(flattening.layers)
    return Blueprint(stored.path, image_shape, layers, outputs, extra_inputs, stored.keras_version)


def _entries(model: dict[str, Any]) -> list[dict[str, Any]]:
    config = model["config"]
    return list(config if isinstance(config, list) else config["layers"])


def _input_shape(model: dict[str, Any]) -> tuple[Any, ...]:
    first = _entries(model)[0]
    if model["class_name"] != "Sequential":
        name = next(_referenced_layers(model["config"]["input_layers"]))
        first = next(entry for entry in _entries(model) if entry["name"] == name)
    if first["class_name"] in MODELS:
        return _input_shape(first)
    shape = first["config"].get("batch_input_shape") or first["config"].get("batch_shape")
    shape = shape or model["config"]["build_input_shape"]
    return tuple(shape["items"] if isinstance(shape, dict) else shape)[1:]


def _referenced_layers(node: Any) -> Iterator[str]:
    """Every version writes a reference as [layer, call, output], at some depth."""
    if isinstance(node, list) and len(node) >= 3 and isinstance(node[0], str):
        yield node[0]
    elif isinstance(node, list | dict):
        for part in node.values() if isinstance(node, dict) else node:
            yield from _referenced_layers(part)


def _is_called_as_training(node: Any) -> bool:
    if isinstance(node, dict):
        return bool(node.get("kwargs", node).get("training"))
    return isinstance(node, list) and any(map(_is_called_as_training, node))


def _is_tf2(keras_version: str) -> bool | None:
    numbers = tuple(map(int, re.findall(r"\d+", keras_version)[:3]))
    if numbers >= (2, 4) or keras_version == "2.3.0-tf":
        return True
    return False if () < numbers < (2, 3) and not keras_version.endswith("-tf") else None


class _Flattening:
    def __init__(self, stored: StoredModel, formulas: Mapping[str, str]) -> None:
        self._stored, self._formulas = stored, formulas
        self.unused_formulas = set(formulas)
        self.layers: list[Layer] = []

    def add_model(
        self,
        model: dict[str, Any],
        sources: tuple[str, ...],
        prefix: str,
        weights: dict[str, Floats],
        always_training: bool = False,
    ) -> tuple[str, ...]:
        """Add a model's layers, fed by `sources`, and return the names of its outputs."""
        path, entries = self._stored.path, _entries(model)
        is_chain = model["class_name"] == "Sequential"
        made: dict[str, str] = {}
        if not is_chain:
            ends = [list(_referenced_layers(model["config"][key])) for key in _ENDS]
            if len(ends[0]) != len(sources) or ends[1][1:] not in ([], ["road"]):
                raise InputError(
                    f"{path} has {len(ends[0])} inputs and {len(ends[1])} outputs; "
                    "a driver takes one image and gives one steering value."
                )
            made = dict(zip(ends[0], sources, strict=True))
        last = sources[0]
        for entry, own_weights in zip(entries, share_out(entries, weights), strict=True):
            if entry["class_name"] == "InputLayer":
                continue
            name = entry["config"].get("name") or entry["name"]
            nodes = entry.get("inbound_nodes") or []
            if len(self.layers) > _MOST_LAYERS or len(nodes) > 1:
                raise InputError(f"{path} has too many layers, or uses one layer twice.")
            inputs = (
                (last,) if is_chain else tuple(map(made.__getitem__, _referenced_layers(nodes)))
            )
            is_training = always_training or _is_called_as_training(nodes)
            if entry["class_name"] in MODELS:
                inner = self.add_model(entry, inputs, f"{prefix}{name}_", own_weights, is_training)
                last = inner[0]
            else:
                last = f"{prefix}{name}"
                layer = self._layer(last, inputs, entry, tuple(own_weights.values()))
                self.layers.append(replace(layer, always_training=is_training))
            made[entry.get("name", name)] = last
        return (last,) if is_chain else tuple(made[name] for name in ends[1])

    def _layer(
        self, name: str, inputs: tuple[str, ...], entry: dict[str, Any], weights: tuple[Floats, ...]
    ) -> Layer:
        config = entry["config"]
        kind = modern_kind(entry["class_name"], config)
        try:
            if name in self._formulas:
                self.unused_formulas.discard(name)
                return Layer(name, inputs, "Lambda", operations=read_formula(self._formulas[name]))
            if kind == "Lambda":
                operations = recognise(config, _is_tf2(self._stored.keras_version))
                return Layer(name, inputs, kind, operations=operations)
            settings = modern_settings(kind, config)
            if kind == "BatchNormalization" and config.get("mode"):
                if config["mode"] != 2:
                    raise UnsupportedLayerError(
                        "normalises in Keras 1's mode 1, which is not supported"
                    )
                kind = (
                    "FrameNormalization"  # Keras 1's mode 2 measures each batch, here of one frame.
                )
            return Layer(name, inputs, kind, settings, weights=weights)
        except UnsupportedLayerError as error:
            raise InputError(f"{self._stored.path}: the layer {name!r} {error}.") from error
        except UnrecognisedError as error:
            raise InputError(
                f"{self._stored.path}: cannot tell what the Lambda {name!r} computes ({error}), "
                "and code in a model file is never run. State it to `autopilot import`, as in "
                f'--lambda "{name}=x/255-0.5".'
            ) from error
