"""ImageNet's ResNet-18 from stock Keras layers, so that the model file needs no custom object."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from autopilot.model.runtime.backend import keras
from autopilot.preprocessing.arrays import Floats
from autopilot.preprocessing.errors import InputError
from autopilot.preprocessing.extras import import_extra

WEIGHTS_NAME = "timm/resnet18.a1_in1k"
BACKBONE_PREFIX = "backbone_"
_MEAN, _DEVIATION = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])


def download_weights() -> dict[str, Floats]:
    hub = import_extra("huggingface_hub", "backbone")
    safetensors = import_extra("safetensors.numpy", "backbone")
    try:
        return dict(safetensors.load_file(hub.hf_hub_download(WEIGHTS_NAME, "model.safetensors")))
    except Exception as error:  # The hub's errors share no narrower class.
        cause = str(error).strip().partition("\n")[0]
        raise InputError(f"Cannot get {WEIGHTS_NAME} from huggingface.co: {cause}") from error


def resnet18(image: Any, weights: Mapping[str, Floats]) -> Any:
    """Features of an RGB image from 0 to 255. `weights` are named and laid out as in timm."""
    layers = keras.layers

    def convolve(features: Any, convolution: str, norm: str, stride: int = 1) -> Any:
        kernel = weights[f"{convolution}.weight"].transpose(2, 3, 1, 0)
        name = BACKBONE_PREFIX + convolution.replace(".", "_")
        filtering = layers.Conv2D(kernel.shape[3], len(kernel), stride, use_bias=False, name=name)
        # The statistics stay ImageNet's: batches of a few road scenes would spoil them.
        normalising = layers.BatchNormalization(epsilon=1e-5, trainable=False)
        # PyTorch pads both sides alike, which Keras's "same" does not at a stride of 2.
        features = normalising(filtering(layers.ZeroPadding2D(len(kernel) // 2)(features)))
        filtering.set_weights([kernel])
        parts = ("weight", "bias", "running_mean", "running_var")
        normalising.set_weights([weights[f"{norm}.{part}"] for part in parts])
        return features

    features = layers.Rescaling((1 / 255 / _DEVIATION).tolist(), (-_MEAN / _DEVIATION).tolist())(
        image
    )
    features = layers.ReLU()(convolve(features, "conv1", "bn1", stride=2))
    features = layers.MaxPooling2D(3, 2)(layers.ZeroPadding2D(1)(features))
    for block in (f"layer{stage}.{number}" for stage in (1, 2, 3, 4) for number in (0, 1)):
        shortcut, stride = features, 1
        if f"{block}.downsample.0.weight" in weights:
            stride = 2
            # The same as a 1x1 convolution at stride 2, whose gradient can crash oneDNN.
            thinned = layers.MaxPooling2D(1, stride)(features)
            shortcut = convolve(thinned, f"{block}.downsample.0", f"{block}.downsample.1")
        features = layers.ReLU()(convolve(features, f"{block}.conv1", f"{block}.bn1", stride))
        features = convolve(features, f"{block}.conv2", f"{block}.bn2")
        features = layers.ReLU()(layers.Add()([features, shortcut]))
    return features
