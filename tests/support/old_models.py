"""Model files as Keras 1 and 2 wrote them, made with h5py alone."""

import base64
import json
from pathlib import Path

import h5py
import numpy as np

LAMBDAS = json.loads(Path(__file__).with_name("lambdas.json").read_text())


def lambda_config(name, python="3.6", *, raw_text=False):
    code = LAMBDAS[python][name]
    if raw_text:
        code = base64.b64decode(code).decode("raw_unicode_escape")
    return {"function": [code, None, None], "function_type": "lambda", "arguments": {}}


def layer(kind, name, **config):
    return {"class_name": kind, "config": {"name": name, **config}}


def sequential(layers, shape):
    layers[0]["config"]["batch_input_shape"] = [None, *shape]
    return {"class_name": "Sequential", "config": layers}


def write_h5(path, config, weights, version="1.2.1"):
    """With no config, only the weights are written, as `save_weights` did."""
    with h5py.File(path, "w") as file:
        root = file
        if config:
            file.attrs["model_config"] = json.dumps(config)
            file.attrs["keras_version"] = version
            root = file.create_group("model_weights")
        root.attrs["layer_names"] = np.array(list(weights), "S")
        for name, arrays in weights.items():
            group = root.create_group(name)
            names = [f"{name}_{suffix}:0" for suffix in "Wbcd"[: len(arrays)]]
            group.attrs["weight_names"] = np.array(names, "S")
            for weight_name, array in zip(names, arrays, strict=True):
                group[weight_name] = np.asarray(array, np.float32)
    return path


def mean_model(
    path, first_layers=(), shape=(160, 320, 3), weights=(1, 1, 1), outputs=1, version="1.2.1"
):
    """Steers a weighted sum of the channels' means, after the given layers."""
    layers = [
        *first_layers,
        layer("GlobalAveragePooling2D", "pool", dim_ordering="tf"),
        layer("Dense", "dense", output_dim=outputs, activation="linear", bias=True),
    ]
    kernel = np.tile(np.array(weights)[:, None], outputs)
    return write_h5(
        path, sequential(layers, shape), {"dense": [kernel, np.zeros(outputs)]}, version
    )
