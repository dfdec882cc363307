"""What a training step minimises."""

from typing import Any

import numpy as np

from autopilot.model.recipes import Recipe
from autopilot.model.runtime.backend import keras, tf
from autopilot.preprocessing.arrays import Floats

_ROAD_WEIGHT = 0.1


def steering_error_and_loss(
    recipe: Recipe, outputs: Any, pairs: int, steering: Any, corridor: Any, feedforward: Any
) -> tuple[Any, Any]:
    """The mean squared error to report, and the whole loss to descend."""
    steered, *road = (tf.cast(each, tf.float32) for each in tf.nest.flatten(outputs))
    feedback = tf.reshape(steered, [-1]) - feedforward
    predicted = feedforward + _without_gain(feedback, recipe.bend_gain)
    loss = error = tf.reduce_mean(tf.square(predicted - steering))
    if pairs:  # The consistency loss.
        disagreement = predicted[:pairs] - predicted[pairs : 2 * pairs]
        loss += recipe.consistency_weight * tf.reduce_mean(tf.square(disagreement))
        # Noise averages out here, so this can weigh heavily without making the network timid.
        loss += recipe.consistency_bias_weight * tf.square(tf.reduce_mean(disagreement))
    if corridor is not None:
        known = tf.cast(tf.math.is_finite(corridor), tf.float32)
        mistakes = keras.ops.binary_crossentropy(tf.math.multiply_no_nan(corridor, known), road[0])
        loss += _ROAD_WEIGHT * tf.reduce_mean(known * mistakes)
    return error, loss


def with_gain(steering: Floats, feedforward: Floats | float, gain: float) -> Floats:
    """The output that costs nothing for a label."""
    feedback = steering - feedforward
    return np.asarray(feedforward + feedback * (1 + gain * np.abs(feedback)), np.float32)


def _without_gain(output: Any, gain: float) -> Any:
    """The s for which output = s * (1 + gain * |s|).

    Least squares hedges toward straight when unsure, and a car that hedges runs wide. Comparing
    labels with s makes the network steer harder in bends, and no harder on straights.
    """
    return 2 * output / (1 + tf.sqrt(1 + 4 * gain * tf.abs(output)))
