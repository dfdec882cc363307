"""What a training step minimises."""

from typing import Any

from autopilot.model.recipes import Recipe
from autopilot.model.runtime.backend import keras, tf
from autopilot.preprocessing.geometry.road_ahead import SPREAD

_ROAD_WEIGHT, _ROAD_AHEAD_WEIGHT = 0.1, 0.06
_ROAD_AHEAD_DELTA = 0.5


def steering_error_and_loss(
    recipe: Recipe, outputs: Any, steering: Any, corridor: Any, road_ahead: Any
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
    if recipe.looks_ahead and road_ahead is not None:
        mistakes = (others[-1][-road_ahead.shape[0] :] - road_ahead) / SPREAD
        loss += _ROAD_AHEAD_WEIGHT * _huber(mistakes, _ROAD_AHEAD_DELTA)
    return error, loss


def _huber(errors: Any, delta: float) -> Any:
    """Some views hide the road. Squared, their errors would drown those that can be learned."""
    return 2 * delta * tf.reduce_mean(tf.sqrt(tf.square(errors) + delta**2) - delta)


def _without_gain(output: Any, gain: float) -> Any:
    """The inverse of `with_gain`.

    Least squares hedges toward straight when unsure, and a car that hedges runs wide. Comparing
    labels with s makes the network steer harder in bends, and no harder on straights.
    """
    return 2 * output / (1 + tf.sqrt(1 + 4 * gain * tf.abs(output)))
