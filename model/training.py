"""The training loop, which keeps the checkpoint that does best on held-out driving."""

import itertools
import math
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from model.backend import keras, tf
from model.conversion import to_litert
from model.driver import Driver
from model.engine import Engine
from model.networks import build_network
from model.optimisers import build_optimiser
from model.recipes import Recipe
from preprocessing.arrays import Floats
from preprocessing.errors import InputError
from preprocessing.recordings.recording import Recording
from preprocessing.samples.sampler import Sampler
from preprocessing.samples.split import split_at_random, split_by_time

# Drives the recordings in closed loop. Lower is better.
ClosedLoopCost = Callable[[Driver, Sequence[Recording]], float]
_MOST_VALIDATION_ROWS = 1000


@dataclass(frozen=True)
class Epoch:
    number: int
    training_mse: float
    validation_mse: float
    cost: float  # What checkpoints are chosen by.


@dataclass
class Outcome:
    network: keras.Model
    epochs: list[Epoch] = field(default_factory=list)
    chosen_epoch: int = 0  # 0 is the model that fine-tuning began with, or a first epoch cut short.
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
            split_at_random(each, rng) if recipe.published_validation else split_by_time(each)
            for each in recordings
        ]
        held_out = [rows for _, rows in splits if len(rows)]
        if not held_out:
            raise InputError("The recording is too short to train on. Record at least a whole lap.")
        self.validation = _thin_out(held_out)
        training = [rows for rows, _ in splits if len(rows)]
        self._sampler = Sampler(training, recipe.transform, recipe.augmentation, rng)
        one_pass = math.ceil(self._sampler.frame_count / recipe.batch_size)
        self._steps_per_epoch = recipe.steps_per_epoch or one_pass
        self.steps = self._steps_per_epoch * recipe.epochs
        self._is_fine_tuning = network is not None
        self._network = network or build_network(recipe.architecture, recipe.transform.input_shape)
        self._optimiser = build_optimiser(recipe, self.steps)

    def run(self, on_step: Callable[[], None], on_epoch: Callable[[Epoch], None]) -> Outcome:
        """Train to the end or to Ctrl-C, and return the network with its best weights."""
        outcome = Outcome(self._network)
        best_cost, best_weights = math.inf, None
        if self._is_fine_tuning:  # It competes too, so fine-tuning never returns a worse driver.
            best_cost, best_weights = self._validate(0, 0).cost, self._network.get_weights()
        step = tf.function(self._step, autograph=False)
        batches = self._prefetched_batches()
        try:
            for number in range(1, self._recipe.epochs + 1):
                losses = []
                for batch in itertools.islice(batches, self._steps_per_epoch):
                    losses.append(float(step(*batch)))
                    on_step()
                if not np.isfinite(losses[-1]):
                    break
                epoch = self._validate(number, float(np.mean(losses)))
                outcome.epochs.append(epoch)
                if epoch.cost <= best_cost:
                    best_cost, best_weights = epoch.cost, self._network.get_weights()
                    outcome.chosen_epoch = number
                on_epoch(epoch)
        except KeyboardInterrupt:
            if not int(self._optimiser.iterations):
                raise
            outcome.interrupted = True
        finally:
            batches.close()
        if best_weights is not None:
            self._network.set_weights(best_weights)
        elif not outcome.interrupted:
            raise InputError("Training diverged, and nothing was written. Try another --seed.")
        return outcome

    def _prefetched_batches(self) -> Generator[tuple[Floats, Floats, int]]:
        """One thread makes the next batches while the network learns, in a fixed order."""
        batches = self._sampler.batches(self._recipe.batch_size)

        def make() -> tuple[Floats, Floats, int]:
            batch = next(batches)
            inputs = np.stack([self._recipe.transform.finish(image) for image in batch.images])
            return inputs, batch.steering, batch.twins

        with ThreadPoolExecutor(1) as worker:
            waiting = [worker.submit(make) for _ in range(4)]
            while True:
                waiting.append(worker.submit(make))
                yield waiting.pop(0).result()

    def _step(self, inputs: Any, steering: Any, twins: int) -> Any:
        weights = self._network.trainable_variables
        with tf.GradientTape() as tape:
            output = tf.reshape(self._network(inputs, training=True), [-1])
            predicted = _without_boost(output, self._recipe.bend_boost)
            loss = error = tf.reduce_mean(tf.square(predicted - steering))
            if twins:
                disagreement = predicted[:twins] - predicted[twins : 2 * twins]
                loss += self._recipe.twin_weight * tf.reduce_mean(tf.square(disagreement))
        self._optimiser.apply(tape.gradient(loss, weights), weights)
        return error

    def _validate(self, number: int, training_mse: float) -> Epoch:
        # Converting takes a second; TensorFlow would take 50 ms or more for each single frame.
        driver = Driver(self._recipe.transform, Engine(to_litert(self._network)).predict)
        errors = [
            driver.steer(recording.frame(row)) - recording.steering[row]
            for recording in self.validation
            for row in range(len(recording))
        ]
        cost = mse = float(np.mean(np.square(errors)))
        if not self._recipe.published_validation:
            cost = self._closed_loop_cost(driver, self.validation)
        return Epoch(number, training_mse, mse, cost)


def _without_boost(output: Any, boost: float) -> Any:
    """The s for which output = s * (1 + boost * |s|).

    Least squares hedges toward straight when unsure, and a car that hedges runs wide. Comparing
    labels with s makes the network steer harder in bends, and no harder on straights.
    """
    return 2 * output / (1 + tf.sqrt(1 + 4 * boost * tf.abs(output)))


def _thin_out(held_out: list[Recording]) -> list[Recording]:
    """Keep evenly spread runs of rows, so that validating costs the same on any amount of data."""
    every = math.ceil(sum(map(len, held_out)) / _MOST_VALIDATION_ROWS)
    return [each.take(np.arange(len(each)) // 100 % every == 0) for each in held_out]
