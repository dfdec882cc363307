"""An old model as a flat, checked list of layers. Making one needs no TensorFlow."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from autopilot.model.files.containers import StoredModel
from autopilot.model.files.lambdas.operations import Operation
from autopilot.model.files.lambdas.tracing import Formulas
from autopilot.model.files.legacy.layer_settings import (
    UnsupportedLayerError,
    modern_kind,
    modern_settings,
)
from autopilot.model.files.legacy.weight_names import share_out
from autopilot.model.files.outline import (
    MODELS,
    MOST_LAYERS,
    ends_of,
    entries_of,
    is_called_as_training,
    referenced_layers,
    understanding,
)
from autopilot.preprocessing.arrays import Floats
from autopilot.preprocessing.errors import InputError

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
    layers: tuple[Layer, ...]
    output: str


def make_blueprint(stored: StoredModel, stated: Mapping[str, str]) -> Blueprint:
    flattening = _Flattening(stored, formulas := Formulas(stored.path, stated))
    with understanding(stored.path):
        output = flattening.add_model(stored.config, (INPUT,), "", stored.weights)
    formulas.check_all_used()
    return Blueprint(stored.path, tuple(flattening.layers), output)


def _is_tf2(keras_version: str) -> bool | None:
    numbers = tuple(map(int, re.findall(r"\d+", keras_version)[:3]))
    if numbers >= (2, 4) or keras_version == "2.3.0-tf":
        return True
    return False if () < numbers < (2, 3) and not keras_version.endswith("-tf") else None


class _Flattening:
    def __init__(self, stored: StoredModel, formulas: Formulas) -> None:
        self._stored, self._formulas = stored, formulas
        self.layers: list[Layer] = []

    def add_model(
        self,
        model: dict[str, Any],
        sources: tuple[str, ...],
        prefix: str,
        weights: dict[str, Floats],
        always_training: bool = False,
    ) -> str:
        """Add a model's layers, fed by `sources`, and return the name of its output."""
        path, entries = self._stored.path, entries_of(model)
        is_chain = model["class_name"] == "Sequential"
        made: dict[str, str] = {}
        if not is_chain:
            inputs, (output,) = ends_of(model)
            made = dict(zip(inputs, sources, strict=True))
        last = sources[0]
        for entry, own_weights in zip(entries, share_out(entries, weights), strict=True):
            if entry["class_name"] == "InputLayer":
                continue
            name = entry["config"].get("name") or entry["name"]
            nodes = entry.get("inbound_nodes") or []
            if len(self.layers) > MOST_LAYERS or len(nodes) > 1:
                raise InputError(f"{path} has too many layers, or uses one layer twice.")
            inputs = (last,) if is_chain else tuple(map(made.__getitem__, referenced_layers(nodes)))
            is_training = always_training or is_called_as_training(nodes)
            if entry["class_name"] in MODELS:
                last = self.add_model(entry, inputs, f"{prefix}{name}_", own_weights, is_training)
            else:
                last = f"{prefix}{name}"
                layer = self._layer(last, inputs, entry, tuple(own_weights.values()))
                self.layers.append(replace(layer, always_training=is_training))
            made[entry.get("name", name)] = last
        return last if is_chain else made[output]

    def _layer(
        self, name: str, inputs: tuple[str, ...], entry: dict[str, Any], weights: tuple[Floats, ...]
    ) -> Layer:
        config = entry["config"]
        kind = modern_kind(entry["class_name"], config)
        if kind == "Lambda" or self._formulas.is_stated(name):
            operations = self._formulas.operations(
                name, config, _is_tf2(self._stored.keras_version)
            )
            return Layer(name, inputs, "Lambda", operations=operations)
        try:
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
