"""Builds a recipe's network from stock Keras layers, so that any Keras can open it."""

from model.backend import keras
from model.recipes import Architecture


def build_network(architecture: Architecture, input_shape: tuple[int, int, int]) -> keras.Model:
    layers = keras.layers
    features = image = keras.Input(input_shape, name="image")
    for filters, kernel, stride in architecture.convolutions:
        convolve = layers.Conv2D(filters, kernel, stride, architecture.padding, activation="relu")
        features = convolve(features)
    features = layers.Flatten()(features)
    for position, units in enumerate(architecture.dense):
        if position < architecture.dropouts:
            features = layers.Dropout(0.5)(features)
        features = layers.Dense(units, activation="relu")(features)
    steering = layers.Dense(1, activation=architecture.output, name="steering")(features)
    return keras.Model(image, steering, name="driver")
