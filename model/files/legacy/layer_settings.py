"""The layers that an old model file may use, and their settings in Keras 3's words.

Only the settings listed here are passed on, so a file cannot name anything for Keras to import.
"""

from typing import Any

from autopilot.model.runtime.noise import STRENGTH_OF_NOISE


class UnsupportedLayerError(ValueError):
    """The message completes "the layer ..."."""


_CONVOLUTION = "kernel_size strides padding dilation_rate activation use_bias"
_POOLING = "pool_size strides padding"
WITH_WEIGHTS = {
    "Conv2D": f"filters groups {_CONVOLUTION}",
    "SeparableConv2D": f"filters depth_multiplier {_CONVOLUTION}",
    "DepthwiseConv2D": f"depth_multiplier {_CONVOLUTION}",
    "Dense": "units activation use_bias",
    "EinsumDense": "equation output_shape bias_axes activation",
    "Normalization": "axis mean variance invert",
    "BatchNormalization": "axis momentum epsilon center scale",
    "LayerNormalization": "axis epsilon center scale",
    "GroupNormalization": "groups axis epsilon center scale",
    "PReLU": "shared_axes",
}
SETTINGS = {kind: f"{names} trainable" for kind, names in WITH_WEIGHTS.items()} | {
    **STRENGTH_OF_NOISE,
    "MaxPooling2D": _POOLING,
    "AveragePooling2D": _POOLING,
    "GlobalAveragePooling2D": "keepdims",
    "GlobalMaxPooling2D": "keepdims",
    "Cropping2D": "cropping",
    "ZeroPadding2D": "padding",
    "UpSampling2D": "size interpolation",
    "Resizing": "height width interpolation crop_to_aspect_ratio pad_to_aspect_ratio antialias",
    "Rescaling": "scale offset",
    "Activation": "activation",
    "ReLU": "max_value negative_slope threshold",
    "LeakyReLU": "negative_slope",
    "ELU": "alpha",
    "Softmax": "axis",
    "Flatten": "",
    "Identity": "",
    "Reshape": "target_shape",
    "Permute": "dims",
    "Concatenate": "axis",
    "Add": "",
    "Multiply": "",
    "Average": "",
}
_ACTIVATIONS = {
    "linear", "relu", "relu6", "leaky_relu", "elu", "selu", "gelu", "silu", "swish", "mish",
    "tanh", "sigmoid", "softmax", "softplus", "softsign",
}  # fmt: skip
_OLD_KINDS = {"Convolution2D": "Conv2D", "SeparableConvolution2D": "SeparableConv2D"}
_MERGE_MODES = {"concat": "Concatenate", "sum": "Add", "mul": "Multiply", "ave": "Average"}
_ONLY_IN_TRAINING = ("Random", "ActivityRegularization")
_OLD_NAMES = {
    "nb_filter": "filters",
    "subsample": "strides",
    "border_mode": "padding",
    "bias": "use_bias",
    "output_dim": "units",
    "p": "rate",
    "sigma": "stddev",
    "concat_axis": "axis",
}


def modern_kind(kind: str, config: dict[str, Any]) -> str:
    if kind.startswith(_ONLY_IN_TRAINING) and kind != "RandomCrop":
        return "Identity"
    if kind == "Merge":
        return _MERGE_MODES.get(str(config.get("mode")), kind)
    return _OLD_KINDS.get(kind, kind)


def modern_settings(kind: str, stored: dict[str, Any]) -> dict[str, Any]:
    if kind not in SETTINGS:
        raise UnsupportedLayerError(f"is a {kind[:40]}, which is not supported")
    if stored.get("dim_ordering") == "th" or stored.get("data_format") == "channels_first":
        raise UnsupportedLayerError("has its channels first, as Theano did, which is not supported")
    config = {_OLD_NAMES.get(name, name): _plain(value) for name, value in stored.items()}
    if "nb_row" in config:
        config["kernel_size"] = config["nb_row"], config["nb_col"]
    if kind == "LeakyReLU" and "alpha" in config:
        config["negative_slope"] = config["alpha"]
    if kind == "BatchNormalization" and isinstance(config.get("axis"), tuple):
        (config["axis"],) = config["axis"]
    if kind == "PReLU" and config.get("shared_axes") == (None,):
        config["shared_axes"] = None
    settings = {name: config[name] for name in SETTINGS[kind].split() if name in config}
    if any(isinstance(value, dict) for value in settings.values()):
        raise UnsupportedLayerError("has a custom object among its settings")
    if settings.get("activation", "linear") not in _ACTIVATIONS:
        raise UnsupportedLayerError(
            f"has the unknown activation {str(settings['activation'])[:40]!r}"
        )
    return settings


def _plain(value: Any) -> Any:
    """Undo the wrapping that some Keras versions put around tuples and arrays."""
    if isinstance(value, list):
        return tuple(map(_plain, value))
    if isinstance(value, dict):
        inner = value.get("config")
        if value.get("class_name") in ("__tuple__", "__numpy__"):
            return _plain(value["items"] if inner is None else inner["value"])
        if value.get("type") == "ndarray":
            return _plain(value["value"])
    return value
