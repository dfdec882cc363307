"""The training loop, which keeps the checkpoint that does best on held-out driving."""

import itertools
import math
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from autopilot.model.backbones import BACKBONE_PREFIX
from autopilot.model.policy import ROAD, ROAD_AHEAD, NetworkPolicy
from autopilot.model.recipes import Recipe
from autopilot.model.runtime.backend import keras, tf
from autopilot.model.runtime.conversion import fastest_run
from autopilot.model.runtime.graph import one_or_all
from autopilot.model.training.batch_norm import statistics_kept_fresh
from autopilot.model.training.loss import steering_error_and_loss
from autopilot.model.training.optimisers import build_optimiser
from autopilot.model.training.threads import batch_makers
from autopilot.model.training.validation import Validation
from autopilot.preprocessing.errors import InputError, in_one_line
from autopilot.preprocessing.samples.batch import Batch, BatchSource

_TUNING_SHARE_OF_RATE = 0.2
_AHEAD_BYTES, _MOST_AHEAD = 100 * 2**20, 48


@dataclass(frozen=True)
class Epoch:
    number: int
    training_mse: float
    validation_mse: float
    departures: int | None
    offset_m: float | None
    seconds: float


@dataclass
class Outcome:
    epochs: list[Epoch] = field(default_factory=list)
    chosen_epoch: int = 0  # 0 is the model that fine-tuning began with.
    interrupted: bool = False


@dataclass(frozen=True)
class Training:
    network: keras.Model
    batches: BatchSource
    makers: Executor
    recipe: Recipe
    steps_per_epoch: int
    validate: Callable[[NetworkPolicy], Validation]
    start_competes: bool = False  # The first weights then stay if every epoch does worse.

    def __post_init__(self) -> None:
        if not self.network.trainable_variables:
            raise InputError(
                "Every layer of the model is frozen, so it cannot learn. "
                "Set `trainable=True` on the layers to tune."
            )

    def run(self, on_step: Callable[[], object], on_epoch: Callable[[Epoch], None]) -> Outcome:
        """Train to the end or to Ctrl-C, and leave the network with its best weights.

        Before the first epoch has been scored there are none, and Ctrl-C is passed on.
        """
        outcome, best_cost, best_weights = Outcome(), np.inf, None
        if self.start_competes:
            best_cost, best_weights = self._validate().cost, self.network.get_weights()
        batches = self._prefetched_batches()
        try:
            for number, step in enumerate(self._epoch_steppers(), start=1):
                losses, started_s = [], time.perf_counter()
                for batch in itertools.islice(batches, self.steps_per_epoch):
                    losses.append(step(batch))
                    on_step()
                    if not np.isfinite(losses[-1]):
                        return self._finished(outcome, best_weights)
                validation = self._validate()
                if validation.rivals(best_cost):
                    best_cost = min(validation.cost, best_cost)
                    best_weights = self.network.get_weights()
                    outcome.chosen_epoch = number
                seconds = round(time.perf_counter() - started_s, 1)
                outcome.epochs.append(Epoch(number, float(np.mean(losses)), *validation, seconds))
                on_epoch(outcome.epochs[-1])
        except KeyboardInterrupt:
            if not outcome.epochs:
                raise
            outcome.interrupted = True
        return self._finished(outcome, best_weights)

    def _finished(self, outcome: Outcome, best_weights: Any) -> Outcome:
        if not outcome.epochs:
            raise InputError(
                "Training diverged, and nothing was written. Try a lower --learning-rate, or "
                "another --seed."
            )
        self.network.set_weights(best_weights)
        return outcome

    def _prefetched_batches(self) -> Iterator[Batch]:
        """Other threads make them in a fixed order, enough to last while a circuit is built."""
        recipe = self.recipe
        each_bytes = 4 * recipe.batch_size * math.prod(recipe.transform.input_shape)
        ahead = max(min(_AHEAD_BYTES // each_bytes, _MOST_AHEAD), batch_makers() + 3)
        steps = range(recipe.epochs * self.steps_per_epoch)
        orders = (self.makers.submit(self.batches.order(recipe.batch_size)) for _ in steps)
        waiting = deque(itertools.islice(orders, ahead))
        while waiting:
            waiting.extend(itertools.islice(orders, 1))
            yield waiting.popleft().result()

    def _epoch_steppers(self) -> list[Callable[[Batch], float]]:
        """A training step for each epoch. A backbone stays frozen until the head makes sense."""
        epochs, weights = self.recipe.epochs, self.network.trainable_variables
        if not self.recipe.has_backbone:
            return [self._stepper(weights, epochs)] * epochs
        head = [each for each in weights if not each.path.startswith(BACKBONE_PREFIX)]
        frozen, tuned = (epochs + 1) // 2, epochs // 2
        tuning = self._stepper(weights, max(tuned, 1), _TUNING_SHARE_OF_RATE)
        return [self._stepper(head, frozen)] * frozen + [tuning] * tuned

    def _stepper(
        self, weights: list[Any], epochs: int, share_of_rate: float = 1
    ) -> Callable[[Batch], float]:
        optimiser = build_optimiser(self.recipe, epochs * self.steps_per_epoch, share_of_rate)
        optimiser.build(weights)

        def descend(inputs: Any, *labels: Any) -> Any:
            with (
                tf.GradientTape() as tape,
                statistics_kept_fresh(self.network, self.steps_per_epoch),
            ):
                outputs = self.network(inputs, training=True)
                error, loss = steering_error_and_loss(self.recipe, outputs, *labels)
                loss = sum(self.network.losses, loss)  # Of its regularisers.
            values = [each.value for each in weights]
            gradients = tape.gradient(loss, values, unconnected_gradients="zero")
            optimiser.apply(gradients, weights)
            return error

        compiled = tf.function(descend, autograph=False)

        def step(batch: Batch) -> float:
            labels = batch.steering, batch.corridor, batch.road_ahead, batch.twins
            try:
                return float(compiled(one_or_all(list(batch.inputs)), *labels))
            except (tf.errors.OpError, LookupError, RuntimeError, TypeError, ValueError) as error:
                raise InputError(
                    f"TensorFlow cannot train this network: {in_one_line(error)}"
                ) from error

        return step

    def _validate(self) -> Validation:
        # Converting takes a second; TensorFlow would take several times as long over the frames.
        run = fastest_run(self.network)
        recipe = self.recipe
        further = (ROAD,) * recipe.segment + (ROAD_AHEAD,) * recipe.looks_ahead
        return self.validate(NetworkPolicy(recipe.transform, run, recipe.inputs, further))
