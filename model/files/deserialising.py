"""Opens a Keras 3 file with Keras's safe deserialisation, once it names only stock parts.

Safe mode alone would still let a file call much of Keras, or read another file.
"""

import functools
import re
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from autopilot.model.files.containers import StoredModel
from autopilot.model.files.flattening import flattened
from autopilot.model.files.lambdas.as_layers import apply_operations
from autopilot.model.files.lambdas.operations import Operation
from autopilot.model.files.lambdas.tracing import Formulas
from autopilot.model.files.outline import (
    MODELS,
    MOST_LAYERS,
    check_claimed_size,
    check_output_size,
    understanding,
)
from autopilot.model.files.stock import is_stock_function, module_of_class
from autopilot.model.runtime.backend import keras, tf
from autopilot.model.runtime.graph import all_layers
from autopilot.model.runtime.noise import STRENGTH_OF_NOISE
from autopilot.preprocessing.errors import InputError, in_one_line

_DATA = ("__keras_tensor__", "__tensor__", "__numpy__", "__slice__", "__ellipsis__", "__bytes__")
_MAY_BE_KEPT_ON = (*STRENGTH_OF_NOISE, *MODELS, "BatchNormalization")
_MODULES_OF_MODELS = {"Sequential": "keras", "Functional": "keras.src.models.functional"}


class _Traced(keras.Layer):  # type: ignore[misc]
    """Holds a Lambda's place until the shape of its input is known."""

    def __init__(self, operations: tuple[Operation, ...], name: str) -> None:
        super().__init__(name=name)
        self._apply = functools.partial(apply_operations, operations)

    def call(self, tensor: Any) -> Any:
        return self._apply(tensor)

    def compute_output_spec(self, tensor: Any, **_: Any) -> Any:
        return keras.KerasTensor(self.call(keras.KerasTensor(tensor.shape)).shape)


def deserialise(stored: StoredModel, stated: Mapping[str, str]) -> keras.Model:
    screening = _Screening(stored, formulas := Formulas(stored.path, stated))
    with understanding(stored.path):
        config = screening.screened(stored.config, owner="")
    formulas.check_all_used()
    try:
        network = keras.saving.deserialize_keras_object(
            config, {"Traced": screening}, safe_mode=True
        )
        for operation in (*getattr(network, "operations", ()), *all_layers(network)):
            for output in tf.nest.flatten(getattr(operation, "output", ())):
                check_output_size(output.shape)
        # Keras goes by a file's name. It gets the bytes that were checked, under the right one.
        is_by_class = any("/vars/" in key for key in stored.weights)
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "copy.weights.h5" if is_by_class else "copy.h5")
            path.write_bytes(stored.weights_file)
            network.load_weights(path)
        return flattened(network) if screening.traced else network
    except Exception as error:  # Keras meets impossible settings with errors of every kind.
        if isinstance(error, OSError) and error.errno:  # The disk's fault, and not the file's.
            raise
        raise InputError(f"{stored.path} is damaged: {in_one_line(error)}") from error


def _first_input_shape(model: dict[str, Any]) -> Any:
    return model["layers"][0]["config"].get("batch_shape")


class _Screening:
    def __init__(self, stored: StoredModel, formulas: Formulas) -> None:
        self._path, self._formulas = stored.path, formulas
        # Earlier versions wrote down each layer's default for `training` as if it were chosen.
        self._has_defaults = bool(re.match(r"3\.(\d|1[0-5])\.", stored.keras_version))
        self._layers = 0
        self.traced: list[tuple[Operation, ...]] = []

    def from_config(self, config: dict[str, Any]) -> _Traced:
        return _Traced(self.traced[config["number"]], config["name"])

    def screened(self, node: Any, owner: str) -> Any:
        """A copy in which each class is one of Keras's, from the module where we know it is."""
        if isinstance(node, list):
            return [self.screened(each, owner) for each in node]
        if not isinstance(node, dict):
            return node
        kind = node.get("class_name")
        if kind is None or kind in _DATA:
            return {key: self.screened(value, owner) for key, value in node.items()}
        if kind == "function":
            if not is_stock_function(node):
                raise self._refusal(owner, f"uses {str(node['config'])[:40]}, a custom object")
            return {key: node[key] for key in ("module", "class_name", "config")}
        if kind == "__lambda__":
            raise self._refusal(owner, "has Python code among its settings, which is never run")
        return self._screened_class(node, node["config"].get("name", owner), owner)

    def _screened_class(self, node: dict[str, Any], name: str, owner: str) -> dict[str, Any]:
        kind, settings = node["class_name"], dict(node["config"])
        self._layers += "trainable" in settings
        if self._layers > MOST_LAYERS:
            raise InputError(f"{self._path} has too many layers.")
        kept = ("name", "inbound_nodes", "build_config")
        entry: dict[str, Any] = self.screened({key: node[key] for key in kept if key in node}, name)
        self._drop_training_defaults(kind, entry)
        function = settings.get("function")
        is_named = isinstance(function, dict) and is_stock_function(function)
        if (kind == "Lambda" and not is_named) or self._formulas.is_stated(name):
            for call in entry.get("inbound_nodes", ()):
                call["kwargs"] = {}  # At most an empty mask.
            return entry | self._in_place_of_lambda(name, settings)
        if kind in MODELS:
            kind = "Functional" if kind == "Model" else kind
            module: str | None = _MODULES_OF_MODELS[kind]
            if settings.get("trainable"):  # Keras would pass it on to every frozen layer.
                del settings["trainable"]
            if shape := settings.get("build_input_shape") or _first_input_shape(settings):
                entry.setdefault("build_config", {"input_shape": shape})
        elif kind == "Lambda":
            module = "keras.layers"
        else:
            module = module_of_class(kind, node.get("module"), is_layer="trainable" in settings)
        if module is None:
            raise self._refusal(name or owner, f"is or has a {kind[:40]}, which is not supported")
        if isinstance(settings.get("vocabulary"), str):
            raise self._refusal(name, "refers to other files, which is not allowed")
        if kind.endswith("DTypePolicy") and settings.get("name", "").startswith("mixed_"):
            settings["name"] = "float32"  # Half precision gains nothing on a laptop's processor.
        shape = node.get("build_config", {}).get("input_shape") or [1]
        check_claimed_size(settings, shape[-1] if isinstance(shape[-1], int) else 1)
        own = name if "trainable" in settings or "inbound_nodes" in node else owner
        return entry | {
            "module": module,
            "class_name": kind,
            "config": self.screened(settings, own),
        }

    def _drop_training_defaults(self, kind: str, entry: dict[str, Any]) -> None:
        for call in entry.get("inbound_nodes", ()):
            is_on = call["kwargs"].get("training")
            # Augmentation is never meant for driving. Dropout may be, and is paused elsewhere.
            is_augmenting = is_on and kind not in _MAY_BE_KEPT_ON
            if is_augmenting or (self._has_defaults and not is_on and kind not in MODELS):
                call["kwargs"].pop("training", None)

    def _in_place_of_lambda(self, name: str, settings: dict[str, Any]) -> dict[str, Any]:
        self.traced.append(self._formulas.operations(name, settings, is_tf2=True))
        config = {"name": name, "number": len(self.traced) - 1}
        return {"module": None, "class_name": "Traced", "config": config}

    def _refusal(self, layer: str, reason: str) -> InputError:
        return InputError(f"{self._path}: the layer {layer!r} {reason}.")
