"""What a training step minimises."""

from typing import Any

from autopilot.model.recipes import Recipe
from autopilot.model.runtime.backend import keras, tf

_ROAD_WEIGHT = 0.1


def steering_error_and_loss(
    recipe: Recipe, outputs: Any, steering: Any, corridor: Any, twins: int, unboosted: Any
) -> tuple[Any, Any]:
    """The mean squared error to report, and the whole loss to descend."""
    steered, *road = tf.nest.flatten(outputs)
    boosted = tf.reshape(steered, [-1]) - unboosted
    predicted = unboosted + _without_boost(boosted, recipe.bend_boost)
    loss = error = tf.reduce_mean(tf.square(predicted - steering))
    if twins:
        disagreement = predicted[:twins] - predicted[twins : 2 * twins]
        loss += recipe.twin_weight * tf.reduce_mean(tf.square(disagreement))
        # Noise averages out here, so this can weigh heavily without making the network timid.
        loss += recipe.twin_bias_weight * tf.square(tf.reduce_mean(disagreement))
    if corridor is not None:
        known = tf.cast(tf.math.is_finite(corridor), tf.float32)
        mistakes = keras.ops.binary_crossentropy(tf.math.multiply_no_nan(corridor, known), road[0])
        loss += _ROAD_WEIGHT * tf.reduce_mean(known * mistakes)
    return error, loss


def _without_boost(output: Any, boost: float) -> Any:
    """The s for which output = s * (1 + boost * |s|).

    Least squares hedges toward straight when unsure, and a car that hedges runs wide. Comparing
    labels with s makes the network steer harder in bends, and no harder on straights.
    """
    return 2 * output / (1 + tf.sqrt(1 + 4 * boost * tf.abs(output)))
