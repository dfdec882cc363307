"""The training loop, which keeps the checkpoint that does best on held-out driving."""

import itertools
import math
import time
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from autopilot.evaluation.open_loop import open_loop_score
from autopilot.model.backbones import BACKBONE_PREFIX
from autopilot.model.networks import build_network, one_or_all
from autopilot.model.policy import Driver
from autopilot.model.recipes import Recipe
from autopilot.model.runtime.backend import keras, tf
from autopilot.model.runtime.conversion import to_litert
from autopilot.model.runtime.engine import Engine
from autopilot.model.training.loss import steering_error_and_loss
from autopilot.model.training.optimisers import build_optimiser
from autopilot.preprocessing.errors import InputError
from autopilot.preprocessing.recordings.recording import Recording
from autopilot.preprocessing.samples.sampler import Sampler
from autopilot.preprocessing.samples.split import split_at_random, split_by_time

# Drives the recordings in closed loop. Lower is better.
ClosedLoopCost = Callable[[Driver, Sequence[Recording]], float]
_MOST_VALIDATION_ROWS = 1000
_TUNING_SHARE_OF_RATE = 0.2


@dataclass(frozen=True)
class Epoch:
    number: int
    training_mse: float
    validation_mse: float
    cost: float  # What checkpoints are chosen by.
    seconds: float


@dataclass
class Outcome:
    network: keras.Model
    epochs: list[Epoch] = field(default_factory=list)
    chosen_epoch: int = 0  # 0 is the model that fine-tuning began with.
    interrupted: bool = False


class Training:
    def __init__(
        self,
        recordings: Sequence[Recording],
        recipe: Recipe,
        seed: int,
        closed_loop_cost: ClosedLoopCost,
        network: keras.Model | None = None,
    ) -> None:
        """Prepare to train `network`, or a new one."""
        self._recipe, self._closed_loop_cost = recipe, closed_loop_cost
        keras.utils.set_random_seed(seed)
        rng = np.random.default_rng(seed)
        splits = [
            split_at_random(each, rng) if recipe.random_split else split_by_time(each)
            for each in recordings
        ]
        held_out = [rows for _, rows in splits if not rows.reversing.all()]
        if not held_out:
            raise InputError("The recording is too short to train on. Record at least a whole lap.")
        self.validation = _thin_out(held_out)
        training = [rows for rows, _ in splits if len(rows)]
        self._sampler = Sampler(training, recipe.transform, recipe.augmentation, rng)
        one_pass = math.ceil(self._sampler.frame_count / recipe.batch_size)
        self._steps_per_epoch = recipe.steps_per_epoch or one_pass
        self.steps = self._steps_per_epoch * recipe.epochs
        self._is_fine_tuning = network is not None
        self._network = network or build_network(recipe)
        if not self._network.trainable_variables:
            raise InputError(
                "Every layer of the model is frozen, so it cannot learn. "
                "Save it with `trainable=True` on the layers to tune."
            )

    def run(self, on_step: Callable[[], None], on_epoch: Callable[[Epoch], None]) -> Outcome:
        """Train to the end or to Ctrl-C, and return the network with its best weights.

        Before the first epoch has been scored there are none, and Ctrl-C is passed on.
        """
        outcome = Outcome(self._network)
        best_cost, best_weights = math.inf, None
        if self._is_fine_tuning:  # It competes too, and stays if every epoch departs more.
            best_cost, best_weights = self._validate()[1], self._network.get_weights()
        batches = self._prefetched_batches()
        try:
            for number, step in enumerate(self._epoch_steppers(), start=1):
                losses, started_s = [], time.perf_counter()
                for batch in itertools.islice(batches, self._steps_per_epoch):
                    losses.append(float(step(*batch)))
                    on_step()
                if not np.isfinite(losses[-1]):
                    break
                scores = float(np.mean(losses)), *self._validate()
                epoch = Epoch(number, *scores, seconds=round(time.perf_counter() - started_s, 1))
                if epoch.cost <= best_cost:  # A tie goes to the later, better annealed epoch.
                    best_cost, best_weights = epoch.cost, self._network.get_weights()
                    outcome.chosen_epoch = number
                outcome.epochs.append(epoch)
                on_epoch(epoch)
        except KeyboardInterrupt:
            if not outcome.epochs:
                raise
            outcome.interrupted = True
        finally:
            batches.close()
        if not outcome.epochs:
            raise InputError("Training diverged, and nothing was written. Try another --seed.")
        self._network.set_weights(best_weights)
        return outcome

    def _prefetched_batches(self) -> Generator[tuple[Any, ...]]:
        """One thread makes the next batches while the network learns, in a fixed order."""

        def make() -> tuple[Any, ...]:
            batch = self._sampler.batch(self._recipe.batch_size)
            inputs = one_or_all(self._sampler.network_inputs(batch, self._recipe.inputs))
            return inputs, batch.steering, batch.corridor, batch.twins, batch.unboosted

        with ThreadPoolExecutor(1) as worker:
            waiting = [worker.submit(make) for _ in range(4)]
            while True:
                waiting.append(worker.submit(make))
                yield waiting.pop(0).result()

    def _epoch_steppers(self) -> list[Callable[..., Any]]:
        """A training step for each epoch. A backbone stays frozen until the head makes sense."""
        epochs, weights = self._recipe.epochs, self._network.trainable_variables
        if not self._recipe.has_backbone:
            return [self._stepper(weights, epochs)] * epochs
        head = [each for each in weights if not each.path.startswith(BACKBONE_PREFIX)]
        frozen, tuned = (epochs + 1) // 2, epochs // 2
        tuning = self._stepper(weights, max(tuned, 1), _TUNING_SHARE_OF_RATE)
        return [self._stepper(head, frozen)] * frozen + [tuning] * tuned

    def _stepper(self, weights: list[Any], epochs: int, share_of_rate: float = 1) -> Any:
        optimiser = build_optimiser(self._recipe, epochs * self._steps_per_epoch, share_of_rate)
        optimiser.build(weights)

        def step(inputs: Any, *labels: Any) -> Any:
            with tf.GradientTape() as tape:
                outputs = self._network(inputs, training=True)
                error, loss = steering_error_and_loss(self._recipe, outputs, *labels)
            gradients = tape.gradient(loss, weights, unconnected_gradients="zero")
            optimiser.apply(gradients, weights)
            return error

        return tf.function(step, autograph=False)

    def _validate(self) -> tuple[float, float]:
        """The mean squared error and the cost, on the held-out rows."""
        # Converting takes a second; TensorFlow would take 50 ms or more for each single frame.
        engine = Engine(to_litert(self._network))
        driver = Driver(self._recipe.transform, engine.predict, self._recipe.inputs)
        cost = mse = open_loop_score(driver, self.validation).mse
        if self._recipe.closed_loop:
            cost = self._closed_loop_cost(driver, self.validation)
        return mse, cost


def _thin_out(held_out: list[Recording]) -> list[Recording]:
    """Keep evenly spread runs of rows, so that validating costs the same on any amount of data."""
    every = math.ceil(sum(map(len, held_out)) / _MOST_VALIDATION_ROWS)
    return [each.take(np.arange(len(each)) // 100 % every == 0) for each in held_out]
