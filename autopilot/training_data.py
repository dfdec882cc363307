"""Recordings, split into a source of batches and the rows that are held out."""

import math
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from autopilot.driving.pilot import Cruise
from autopilot.model.policy import NetworkPolicy
from autopilot.model.recipes import Recipe
from autopilot.model.runtime.engine import Engine
from autopilot.model.training.threads import batch_makers
from autopilot.preprocessing.arrays import Floats
from autopilot.preprocessing.errors import InputError
from autopilot.preprocessing.inputs import Readings, extra_arrays
from autopilot.preprocessing.recordings.recording import Recording
from autopilot.preprocessing.samples.batch import Batch, BatchSource, Order
from autopilot.preprocessing.samples.sampler import Sampler
from autopilot.preprocessing.samples.split import split_at_random, split_by_time
from autopilot.preprocessing.transform import Transform
from autopilot.worlds.circuits.generated_views import GeneratedViews
from autopilot.worlds.circuits.survey import Steer

_MOST_VALIDATION_ROWS = 1000


class TrainingData:
    def __init__(self, recordings: Sequence[Recording], recipe: Recipe, seed: int) -> None:
        rng = np.random.default_rng(seed)
        splits = [
            split_at_random(each, rng) if recipe.random_split else split_by_time(each)
            for each in recordings
        ]
        held_out = [rows for _, rows in splits if rows.usable.any()]
        if not held_out:
            raise InputError("The recording is too short to train on. Record at least a whole lap.")
        self.validation = _thin_out(held_out)
        training = [rows for rows, _ in splits if len(rows)]
        seen = _without_rows(recipe.transform, *recipe.unseen_rows)
        self._seen, self._recipe, self.lane = seen, recipe, "centre"
        # One pool for circuits and batches, or together they would take the learner's core.
        self.makers = ThreadPoolExecutor(batch_makers())
        self.generated: GeneratedViews | None = None
        if (settings := recipe.augmentation).circuits:
            self.lane = _usual_lane(training)
            mirror = not settings.viewpoints or settings.viewpoints.mirror
            (own_rng,) = rng.spawn(1)
            self.generated = GeneratedViews(seen, self.lane, own_rng, self.makers, mirror=mirror)
        sampler = Sampler(training, seen, settings, rng, recipe.inputs, self.generated)
        self.batches: BatchSource = sampler
        if any(recipe.unseen_rows):
            self.batches = _Padded(sampler, recipe.unseen_rows)
        one_pass = math.ceil(sampler.frame_count / recipe.batch_size)
        self.steps_per_epoch = recipe.steps_per_epoch or one_pass

    def learn_from_mistakes_of(self, policy: NetworkPolicy) -> None:
        """From now on, this policy drives to some of the generated views."""
        circuits, rows = self._recipe.augmentation.circuits, self._recipe.unseen_rows
        # Keras would run the weights that are being trained, and no run could be repeated.
        if not (
            self.generated
            and circuits
            and circuits.from_mistakes
            and isinstance(policy.run, Engine)
        ):
            return
        extras = extra_arrays(policy.inputs, Readings(Cruise().speed_mps))

        def new_driver() -> Steer:
            run = policy.twin().run
            return lambda view: run(_padded(self._seen.finish(view), rows), *extras)[0].item()

        self.generated.new_driver = new_driver

    def close(self) -> None:
        self.makers.shutdown(cancel_futures=True)


def _usual_lane(recordings: Sequence[Recording]) -> str:
    rows: Counter[str] = Counter()
    for each in recordings:
        rows[each.lane] += int(each.usable.sum())
    return rows.most_common(1)[0][0]


@dataclass(frozen=True)
class _Padded:
    """Making rows that the network throws away would double the time, so they are left black."""

    source: BatchSource
    rows: tuple[int, int]

    def order(self, size: int) -> Order:
        return partial(self._made, self.source.order(size))

    def _made(self, order: Order) -> Batch:
        images, *others = (batch := order()).inputs
        return replace(batch, inputs=(_padded(images, self.rows), *others))


def _padded(images: Floats, rows: tuple[int, int]) -> Floats:
    if not any(rows):
        return images
    return np.pad(images, (*[(0, 0)] * (images.ndim - 3), rows, (0, 0), (0, 0)))


def _without_rows(transform: Transform, above: int, below: int) -> Transform:
    (top, bottom), (width, height) = transform.rows, transform.size
    return replace(
        transform, rows=(top + above, bottom - below), size=(width, height - above - below)
    )


def _thin_out(held_out: list[Recording]) -> list[Recording]:
    """Keep evenly spread runs of rows, so that validating costs the same on any amount of data."""
    every = math.ceil(sum(each.usable.sum() for each in held_out) / _MOST_VALIDATION_ROWS)
    return [each.masked((each.usable.cumsum() - 1) // 100 % every == 0) for each in held_out]
