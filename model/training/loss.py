"""What a training step minimises."""

from typing import Any

import numpy as np

from autopilot.model.recipes import Recipe
from autopilot.model.runtime.backend import keras, tf
from autopilot.preprocessing.geometry.road_ahead import OF_THE_CAR, SPREAD
from autopilot.preprocessing.samples.batch import Twins

_ROAD_WEIGHT, _ROAD_AHEAD_WEIGHT = 0.1, 0.06
_ROAD_AHEAD_DELTA = 0.5
# Where the car is counts double: a lane is kept by it.
_TOLERATED = SPREAD * np.where(OF_THE_CAR, 0.5, 1).astype(np.float32)
_FORGIVEN = 0.8 * OF_THE_CAR.astype(np.float32)  # Of a mistake that both twins make.
_JITTER_DELTA = 0.01


def steering_error_and_loss(
    recipe: Recipe, outputs: Any, steering: Any, corridor: Any, road_ahead: Any, twins: Twins | None
) -> tuple[Any, Any]:
    """The mean squared error to report, and the whole loss to descend."""
    steered, *others = (tf.cast(each, tf.float32) for each in tf.nest.flatten(outputs))
    predicted = _without_gain(tf.reshape(steered, [-1]), recipe.bend_gain)
    loss = error = tf.reduce_mean(tf.square(predicted - steering))
    if recipe.huber_delta:
        loss = _huber(predicted - steering, recipe.huber_delta)
    if twins and recipe.steadiness:
        loss += recipe.steadiness * _jitter(predicted - steering, twins)
    if corridor is not None:
        known = tf.cast(tf.math.is_finite(corridor), tf.float32)
        wanted, marked = tf.math.multiply_no_nan(corridor, known), others[0][: corridor.shape[0]]
        loss += _ROAD_WEIGHT * tf.reduce_mean(known * keras.ops.binary_crossentropy(wanted, marked))
    if twins and recipe.looks_ahead:
        mistakes = _road_ahead_mistakes(others[-1], road_ahead, twins)
        loss += _ROAD_AHEAD_WEIGHT * _huber(mistakes, _ROAD_AHEAD_DELTA)
    return error, loss


def _jitter(errors: Any, twins: Twins) -> Any:
    """Neighbouring frames differ in their stripes and specks, and a network's errors with them."""
    changes = tf.where(twins.share_pose, errors - tf.gather(errors, twins.other), 0)
    return _huber(changes, _JITTER_DELTA) / (2 * _JITTER_DELTA)


def _road_ahead_mistakes(predicted: Any, wanted: Any, twins: Twins) -> Any:
    """No log says where on the road the driver was, but twins differ by a known move.
    So what is wrong in both of them is mostly forgiven."""
    tells_no_move = twins.share_pose[:, None] & OF_THE_CAR
    is_known = tf.math.is_finite(wanted) & ~tells_no_move
    mistakes = tf.where(is_known, predicted - wanted, 0) / _TOLERATED
    has_twin = tf.cast(tf.not_equal(twins.other, np.arange(wanted.shape[0])), tf.float32)[:, None]
    return mistakes - has_twin * _FORGIVEN * tf.gather(mistakes, twins.other)


def _huber(errors: Any, delta: float) -> Any:
    """Some views hide the road. Squared, their errors would drown those that can be learned."""
    return 2 * delta * tf.reduce_mean(tf.sqrt(tf.square(errors) + delta**2) - delta)


def _without_gain(output: Any, gain: float) -> Any:
    """The inverse of `with_gain`.

    Least squares hedges toward straight when unsure, and a car that hedges runs wide. Comparing
    labels with s makes the network steer harder in bends, and no harder on straights.
    """
    return 2 * output / (1 + tf.sqrt(1 + 4 * gain * tf.abs(output)))
