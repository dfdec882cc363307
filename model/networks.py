"""Builds a recipe's network from stock Keras layers, so that any Keras can open it."""

from dataclasses import replace
from typing import Any

from autopilot.model.backbones import download_weights, resnet18
from autopilot.model.policy import ROAD, ROAD_AHEAD
from autopilot.model.recipes import RECIPES, Architecture, Recipe
from autopilot.model.runtime.backend import keras
from autopilot.model.runtime.graph import one_or_all
from autopilot.preprocessing.geometry.road_ahead import SPREAD, USUAL
from autopilot.preprocessing.inputs import extra_shapes
from autopilot.preprocessing.samples.corridor import corridor_shape
from autopilot.preprocessing.transform import Transform

_LIDAR_CONVOLUTIONS = ((8, 3, 2), (16, 3, 2), (16, 3, 2))
_STATE_UNITS = 32


def build_network(recipe: Recipe) -> keras.Model:
    """The image is the first input, and the steering the first output."""
    layers, architecture = keras.layers, recipe.architecture
    assert architecture, "only a recipe with an architecture builds a network"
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
        outputs.append(layers.Reshape((rows, columns), name=ROAD)(cells))
    if recipe.looks_ahead:
        in_units = layers.Rescaling(SPREAD.tolist(), USUAL.tolist(), name=ROAD_AHEAD)
        outputs.append(in_units(layers.Dense(len(USUAL))(features)))
    return keras.Model(one_or_all(inputs), one_or_all(outputs), name="driver")


def without_road_ahead(network: keras.Model) -> keras.Model:
    """Where nothing teaches that output, it would drift, and the pilot would still trust it."""
    return keras.Model(network.input, one_or_all(network.outputs[:-1]), name=network.name)


def pilotnet(input_shape: tuple[int, int, int]) -> keras.Model:
    """NVIDIA's network (Bojarski et al. 2016), for images of 66x200 or more."""
    height, width, channels = input_shape
    transform = Transform(size=(width, height), colour="rgb" if channels == 3 else "gray")
    return build_network(replace(RECIPES["nvidia"], transform=transform))


def _see(image: Any, architecture: Architecture) -> Any:
    features = resnet18(image, download_weights()) if architecture.backbone else image
    return _convolve(features, architecture.convolutions, architecture.padding)


def _convolve(features: Any, convolutions: tuple[tuple[int, int, int], ...], padding: str) -> Any:
    for filters, kernel, stride in convolutions:
        features = keras.layers.Conv2D(filters, kernel, stride, padding, activation="relu")(
            features
        )
    return keras.layers.Flatten()(features)
