"""Networks to start from: python train.py --tracks track1 --network examples/networks.py:vgg"""

import keras
from keras import layers


def vgg(input_shape):
    """Blocks of convolution, batch normalisation and pooling, with heavy dropout after them."""
    network = keras.Sequential([keras.Input(input_shape)])
    for filters in (16, 32, 64):
        network.add(layers.Conv2D(filters, 3, padding="same", use_bias=False))
        network.add(layers.BatchNormalization())
        network.add(layers.ReLU())
        network.add(layers.MaxPooling2D())
    network.add(layers.Flatten())
    network.add(layers.Dropout(0.5))
    network.add(layers.Dense(128, activation="relu"))
    network.add(layers.Dropout(0.3))
    network.add(layers.Dense(1))
    return network


def residual(input_shape):
    """Each block adds what it has found to a shortcut round it."""

    def convolve(x, filters, stride):
        return layers.BatchNormalization()(layers.Conv2D(filters, 3, stride, "same")(x))

    image = keras.Input(input_shape)
    x = layers.ReLU()(convolve(image, 16, 2))
    for filters in (32, 64):
        found = convolve(layers.ReLU()(convolve(x, filters, 2)), filters, 1)
        x = layers.ReLU()(found + layers.Conv2D(filters, 1, 2)(x))
    x = layers.Dense(64, activation="relu")(layers.Dropout(0.2)(layers.Flatten()(x)))
    return keras.Model(image, layers.Dense(1)(x))


def transformer(input_shape):
    """Patches of the image attend to each other."""
    image = keras.Input(input_shape)
    x = layers.BatchNormalization()(layers.Conv2D(16, 3, 2, "same", activation="gelu")(image))
    x = layers.Reshape((-1, 48))(layers.Conv2D(48, 4, 4)(x))
    for _ in range(2):
        normalised = layers.LayerNormalization()(x)
        x = x + layers.MultiHeadAttention(2, 24)(normalised, normalised)
        widened = layers.Dense(96, activation="gelu")(layers.LayerNormalization()(x))
        x = x + layers.Dense(48)(layers.Dropout(0.1)(widened))
    x = layers.Dense(64, activation="gelu")(layers.Dropout(0.1)(layers.Flatten()(x)))
    return keras.Model(image, layers.Dense(1)(x))


def course():
    """As the course teaches it: the network takes the raw frame, and crops and scales it."""
    return keras.Sequential(
        [
            keras.Input((160, 320, 3)),
            layers.Cropping2D(((60, 25), (0, 0))),
            layers.Lambda(lambda x: x / 255 - 0.5),
            layers.Conv2D(16, 8, 4, "same", activation="elu"),
            layers.BatchNormalization(),
            layers.Conv2D(32, 5, 2, "same", activation="elu"),
            layers.Conv2D(64, 5, 2, "same", activation="elu"),
            layers.Flatten(),
            layers.Dropout(0.2),
            layers.Dense(100, activation="elu"),
            layers.Dense(1),
        ]
    )
