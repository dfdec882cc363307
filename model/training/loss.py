"""What a training step minimises."""

from typing import Any

import numpy as np

from autopilot.model.recipes import Recipe
from autopilot.model.runtime.backend import keras, tf
from autopilot.preprocessing.geometry.road_ahead import OF_THE_CAR, SPREAD

_ROAD_WEIGHT, _ROAD_AHEAD_WEIGHT = 0.1, 0.06
_ROAD_AHEAD_DELTA = 0.5
# Where the car is counts double: a lane is kept by it.
_TOLERATED = SPREAD * np.where(OF_THE_CAR, 0.5, 1).astype(np.float32)
_FORGIVEN = 0.8 * OF_THE_CAR.astype(np.float32)  # Of a mistake that both views of a row make.


def steering_error_and_loss(
    recipe: Recipe, outputs: Any, steering: Any, corridor: Any, road_ahead: Any, twins: Any
) -> tuple[Any, Any]:
    """The mean squared error to report, and the whole loss to descend."""
    steered, *others = (tf.cast(each, tf.float32) for each in tf.nest.flatten(outputs))
    predicted = _without_gain(tf.reshape(steered, [-1]), recipe.bend_gain)
    loss = error = tf.reduce_mean(tf.square(predicted - steering))
    if recipe.huber_delta:
        loss = _huber(predicted - steering, recipe.huber_delta)
    if corridor is not None:
        known = tf.cast(tf.math.is_finite(corridor), tf.float32)
        wanted, marked = tf.math.multiply_no_nan(corridor, known), others[0][: corridor.shape[0]]
        loss += _ROAD_WEIGHT * tf.reduce_mean(known * keras.ops.binary_crossentropy(wanted, marked))
    if recipe.looks_ahead:
        mistakes = _road_ahead_mistakes(others[-1], road_ahead, twins)
        loss += _ROAD_AHEAD_WEIGHT * _huber(mistakes, _ROAD_AHEAD_DELTA)
    return error, loss


def _road_ahead_mistakes(predicted: Any, wanted: Any, twins: Any) -> Any:
    """No log says where on the road the driver was, but two views of one row differ by a known
    move. So what is wrong in both of them is mostly forgiven."""
    mistakes = tf.where(tf.math.is_finite(wanted), predicted - wanted, 0) / _TOLERATED
    has_twin = tf.cast(tf.not_equal(twins, np.arange(wanted.shape[0])), tf.float32)[:, None]
    return mistakes - has_twin * _FORGIVEN * tf.gather(mistakes, twins)


def _huber(errors: Any, delta: float) -> Any:
    """Some views hide the road. Squared, their errors would drown those that can be learned."""
    return 2 * delta * tf.reduce_mean(tf.sqrt(tf.square(errors) + delta**2) - delta)


def _without_gain(output: Any, gain: float) -> Any:
    """The inverse of `with_gain`.

    Least squares hedges toward straight when unsure, and a car that hedges runs wide. Comparing
    labels with s makes the network steer harder in bends, and no harder on straights.
    """
    return 2 * output / (1 + tf.sqrt(1 + 4 * gain * tf.abs(output)))
