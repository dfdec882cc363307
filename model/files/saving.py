"""Makes a model file: a plain Keras .h5 with our card as one more attribute."""

import io
import json
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from autopilot.model.files.card import Card
from autopilot.model.files.containers import CARD_ATTRIBUTE, MAX_MODEL_BYTES
from autopilot.model.files.flattening import flattened
from autopilot.model.files.loading import ModelFile
from autopilot.model.runtime.backend import keras
from autopilot.model.runtime.conversion import agree, probes_for, run_once
from autopilot.preprocessing.errors import InputError, in_one_line

_UNSAVED = Path("the network")
_NEWER_SETTINGS = ("quantization_config", "input_axes", "output_axes", "optional", "ragged")


def serialised(network: keras.Model, card: Card) -> bytes:
    """Keras's own .h5 writer leaves out the modules, so that it cannot read `x / 255` back."""
    flat, content = flattened(network), io.BytesIO()
    with h5py.File(content, "w") as file:
        file.attrs.update(keras_version=keras.__version__, backend="tensorflow")
        file.attrs.update({"model_config": _config(flat), CARD_ATTRIBUTE: card.to_json()})
        root = file.create_group("model_weights")
        root.attrs["layer_names"] = [layer.name for layer in flat.layers if layer.weights]
        for layer in filter(lambda layer: layer.weights, flat.layers):
            weights = [*layer.trainable_weights, *layer.non_trainable_weights]
            group = root.create_group(layer.name)
            names = [f"{number}_{each.name}" for number, each in enumerate(weights)]
            group.attrs["weight_names"] = names
            group.update(zip(names, map(np.asarray, weights), strict=True))
    return content.getvalue()


def _config(flat: keras.Model) -> str:
    try:
        return json.dumps(_portable(keras.saving.serialize_keras_object(flat)))
    except (TypeError, ValueError, NotImplementedError) as error:
        raise InputError(f"The network cannot be stored: {in_one_line(error)}") from error


def _portable(node: Any) -> Any:
    """Without idle settings that an earlier Keras 3, such as a teacher's, would stumble over."""
    if isinstance(node, list | tuple):
        return list(map(_portable, node))
    if not isinstance(node, dict):
        return node
    kept = {
        key: _portable(each) for key, each in node.items() if each or key not in _NEWER_SETTINGS
    }
    if str(kept.get("module")).startswith("keras.src.ops."):
        kept["config"].pop("name", None)  # The graph has it once more.
    return kept


def stored(network: keras.Model, card: Card) -> ModelFile:
    return ModelFile.read(_UNSAVED, content=serialised(network, card))


def check_storable(network: keras.Model, card: Card) -> None:
    """Refuses a network that would not come back from its file as it went in."""
    if 4 * network.count_params() > MAX_MODEL_BYTES:
        raise InputError(
            f"The network's {network.count_params():,} weights are over a model file's limit of "
            f"{MAX_MODEL_BYTES // 2**20} MB. Shrink the image more before the first Dense layer."
        )
    try:
        copy = stored(network, card).network()
    except InputError as error:
        raise InputError(f"This network cannot be saved. {error}") from error
    probes = probes_for(network)
    if not agree(run_once(copy, *probes), run_once(network, *probes)):
        raise InputError(
            "This network cannot be saved: read back, it steers differently. Look for a Lambda or "
            "a custom layer that draws random numbers or keeps a state."
        )
