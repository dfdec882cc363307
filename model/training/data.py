"""Recordings, split into a source of batches and the rows that are held out."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from autopilot.model.recipes import Recipe
from autopilot.preprocessing.errors import InputError
from autopilot.preprocessing.recordings.recording import Recording
from autopilot.preprocessing.samples.batch import Batch, BatchSource
from autopilot.preprocessing.samples.sampler import Sampler
from autopilot.preprocessing.samples.split import split_at_random, split_by_time
from autopilot.preprocessing.transform import Transform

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
        sampler = Sampler(training, seen, recipe.augmentation, rng, recipe.inputs)
        self.batches: BatchSource = sampler
        if any(recipe.unseen_rows):
            self.batches = _Padded(sampler, recipe.unseen_rows)
        one_pass = math.ceil(sampler.frame_count / recipe.batch_size)
        self.steps_per_epoch = recipe.steps_per_epoch or one_pass


@dataclass(frozen=True)
class _Padded:
    """Making rows that the network throws away would double the time, so they are left black."""

    source: BatchSource
    rows: tuple[int, int]

    def batch(self, size: int) -> Batch:
        images, *others = (batch := self.source.batch(size)).inputs
        return replace(batch, inputs=(np.pad(images, ((0, 0), self.rows, (0, 0), (0, 0))), *others))


def _without_rows(transform: Transform, above: int, below: int) -> Transform:
    (top, bottom), (width, height) = transform.rows, transform.size
    return replace(
        transform, rows=(top + above, bottom - below), size=(width, height - above - below)
    )


def _thin_out(held_out: list[Recording]) -> list[Recording]:
    """Keep evenly spread runs of rows, so that validating costs the same on any amount of data."""
    every = math.ceil(sum(each.usable.sum() for each in held_out) / _MOST_VALIDATION_ROWS)
    return [each.masked((each.usable.cumsum() - 1) // 100 % every == 0) for each in held_out]
