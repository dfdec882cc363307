"""Which rows to learn from, and which to hold out."""

import numpy as np

from autopilot.preprocessing.arrays import Flags
from autopilot.preprocessing.recordings.recording import Recording

HELD_OUT_SHARE = 0.1
_LONGEST_BLOCK_ROWS = 150
_MARGIN_ROWS = 10


def split_by_time(recording: Recording) -> tuple[Recording, Recording]:
    """Hold out evenly spread blocks. Neighbouring frames are near copies, so margins go unused.

    The path is cut at each block, so that no label is made from held-out driving.
    """
    rows = len(recording)
    blocks = int(np.ceil(rows * HELD_OUT_SHARE / _LONGEST_BLOCK_ROWS))
    period = rows / blocks
    from_middle = np.abs((np.arange(rows) + 0.5) % period - period / 2)
    half_block = period * HELD_OUT_SHARE / 2
    held_out: Flags = from_middle < half_block
    training: Flags = from_middle >= half_block + min(_MARGIN_ROWS, half_block)
    return recording.take(training), recording.take(held_out)


def split_at_random(recording: Recording, rng: np.random.Generator) -> tuple[Recording, Recording]:
    """The published split. It leaks, so its validation error flatters."""
    held_out = rng.permutation(len(recording)) < round(len(recording) * HELD_OUT_SHARE)
    return recording.masked(~held_out), recording.masked(held_out)
