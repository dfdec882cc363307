"""How gradients change the weights."""

import math
from typing import Any

from autopilot.model.recipes import Recipe
from autopilot.model.runtime.backend import keras, tf

_MOMENTUM = 0.9
# A longer run decays less in each step, or it would forget what it learned first.
_WEIGHT_DECAY, _MOST_STEPS_AT_FULL_DECAY = 0.2, 3500
_MOST_PRODUCTS = 10**8  # Past this, making a matrix orthogonal takes longer than the step itself.
_ADAMS_SHARE_OF_RATE = 0.5
_MOST_INPUTS_AT_FULL_RATE = 640  # Our own network's widest layer, on which the rate was chosen.


class ConvolutionMuon(keras.optimizers.Adam):  # type: ignore[misc]
    """Muon (Jordan et al. 2024): momentum made orthogonal, so that every direction learns.

    Keras's own Muon leaves convolution kernels to Adam. Here only biases, the output and
    very large matrices are.
    """

    def __init__(self, learning_rate: Any, steps: int) -> None:
        super().__init__(learning_rate)
        self._decay = _WEIGHT_DECAY * min(_MOST_STEPS_AT_FULL_DECAY / steps, 1)

    def update_step(self, gradient: Any, variable: Any, learning_rate: Any) -> None:
        if len(variable.shape) < 2 or variable.shape[-1] < 8:
            super().update_step(gradient, variable, learning_rate)
            return
        size, columns = math.prod(variable.shape), variable.shape[-1]
        # A unit sums the steps of all its weights. With thousands, it would saturate for good.
        learning_rate *= min(_MOST_INPUTS_AT_FULL_RATE / (size // columns), 1)
        if size * min(columns, size // columns) > _MOST_PRODUCTS:
            super().update_step(gradient, variable, learning_rate * _ADAMS_SHARE_OF_RATE)
            return
        gradient = tf.convert_to_tensor(gradient)  # An embedding's is sparse.
        momentum = self._momentums[self._get_variable_index(variable)]
        self.assign(momentum, _MOMENTUM * momentum + gradient)
        matrix = tf.reshape(gradient + _MOMENTUM * momentum, (-1, variable.shape[-1]))
        step = tf.reshape(_orthogonalise(matrix), variable.shape) * 0.2 * max(matrix.shape) ** 0.5
        self.assign_sub(variable, learning_rate * (step + self._decay * variable))


def _orthogonalise(matrix: Any) -> Any:
    if matrix.shape[1] > matrix.shape[0]:  # The work grows with the square of the columns.
        return tf.transpose(_orthogonalise(tf.transpose(matrix)))
    matrix /= tf.norm(matrix) + 1e-12
    for _ in range(5):  # Newton-Schulz, with the paper's coefficients.
        gram = tf.matmul(matrix, matrix, transpose_a=True)
        matrix = 3.4445 * matrix + matrix @ (2.0315 * gram @ gram - 4.775 * gram)
    return matrix


def build_optimiser(
    recipe: Recipe, steps: int, share_of_rate: float = 1
) -> keras.optimizers.Optimizer:
    """The published recipes keep one learning rate. Ours warms up, then anneals."""
    rate = recipe.learning_rate * share_of_rate
    if recipe.anneal:
        warm_up = steps // 50
        rate = keras.optimizers.schedules.CosineDecay(
            rate / 10, steps - warm_up, alpha=0.01, warmup_target=rate, warmup_steps=warm_up
        )
    return (
        ConvolutionMuon(rate, steps) if recipe.optimiser == "muon" else keras.optimizers.Adam(rate)
    )
