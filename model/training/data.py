"""Recordings, split into a source of batches and the rows that are held out."""

import math
from collections.abc import Sequence

import numpy as np

from autopilot.model.recipes import Recipe
from autopilot.preprocessing.errors import InputError
from autopilot.preprocessing.recordings.recording import Recording
from autopilot.preprocessing.samples.sampler import Sampler
from autopilot.preprocessing.samples.split import split_at_random, split_by_time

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
        self.batches = Sampler(training, recipe.transform, recipe.augmentation, rng, recipe.inputs)
        one_pass = math.ceil(self.batches.frame_count / recipe.batch_size)
        self.steps_per_epoch = recipe.steps_per_epoch or one_pass


def _thin_out(held_out: list[Recording]) -> list[Recording]:
    """Keep evenly spread runs of rows, so that validating costs the same on any amount of data."""
    every = math.ceil(sum(each.usable.sum() for each in held_out) / _MOST_VALIDATION_ROWS)
    return [each.masked((each.usable.cumsum() - 1) // 100 % every == 0) for each in held_out]
