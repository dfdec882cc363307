"""Builds a recipe's network from stock Keras layers, so that any Keras can open it."""

from typing import Any

from autopilot.model.backbones import download_weights, resnet18
from autopilot.model.recipes import Architecture, Recipe
from autopilot.model.runtime.backend import keras
from autopilot.preprocessing.inputs import extra_shapes
from autopilot.preprocessing.samples.corridor import corridor_shape

_LIDAR_CONVOLUTIONS = ((8, 3, 2), (16, 3, 2), (16, 3, 2))
_STATE_UNITS = 32


def build_network(recipe: Recipe) -> keras.Model:
    """The image is the first input, and the steering the first output."""
    layers, architecture = keras.layers, recipe.architecture
    assert architecture, "a recipe for fine-tuning builds no network"
    inputs = [keras.Input(recipe.transform.input_shape, name="image")]
    if "image" in recipe.inputs:
        branches = [_see(inputs[0], architecture)]
    else:  # Every model file takes an image, so that all of them drive alike. This one ignores it.
        branches = [layers.Rescaling(0.0)(layers.GlobalAveragePooling2D()(inputs[0]))]
    for name, shape in extra_shapes(recipe.inputs).items():
        inputs.append(keras.Input(shape, name=name))
        if name == "lidar":
            branches.append(_convolve(inputs[-1], _LIDAR_CONVOLUTIONS, "same"))
        else:
            branches.append(layers.Dense(_STATE_UNITS, activation="relu")(inputs[-1]))
    features = joined = layers.Concatenate()(branches) if len(branches) > 1 else branches[0]
    for position, units in enumerate(architecture.dense):
        if position < architecture.dropouts:
            features = layers.Dropout(0.5)(features)
        features = layers.Dense(units, activation="relu")(features)
    steering = layers.Dense(1, activation=architecture.output, name="steering")(features)
    if architecture.output_scale != 1:
        steering = layers.Rescaling(architecture.output_scale)(steering)
    outputs = [steering]
    if recipe.segment:
        rows, columns = corridor_shape(recipe.transform)
        cells = layers.Dense(rows * columns, activation="sigmoid")(
            layers.Dense(64, activation="relu")(joined)
        )
        outputs.append(layers.Reshape((rows, columns), name="road")(cells))
    return keras.Model(one_or_all(inputs), one_or_all(outputs), name="driver")


def one_or_all(tensors: list[Any]) -> Any:
    """Keras tells a lone tensor from a list of one."""
    return tensors[0] if len(tensors) == 1 else tensors


def _see(image: Any, architecture: Architecture) -> Any:
    features = resnet18(image, download_weights()) if architecture.backbone else image
    return _convolve(features, architecture.convolutions, architecture.padding)


def _convolve(features: Any, convolutions: tuple[tuple[int, int, int], ...], padding: str) -> Any:
    for filters, kernel, stride in convolutions:
        features = keras.layers.Conv2D(filters, kernel, stride, padding, activation="relu")(
            features
        )
    return keras.layers.Flatten()(features)
