"""Shows what recordings hold, and what training makes of them."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from autopilot.evaluation.summary import Summary
from autopilot.model.options import Options
from autopilot.model.recipes import Recipe
from autopilot.preprocessing.errors import InputError
from autopilot.preprocessing.outputs import Output
from autopilot.preprocessing.recordings.recording import Recording
from autopilot.preprocessing.samples.batch import Batch, Views
from autopilot.preprocessing.samples.sampler import Sampler
from autopilot.reports.inspection import inspection_section, write_sections

_BATCHES, _BATCH_SIZE = 25, 72


def write_inspection(
    path: Path, recordings: Sequence[Recording], summaries: Sequence[Summary]
) -> Output:
    sections = []
    for recording, summary in zip(recordings, summaries, strict=True):
        batches = sample_batches([recording], Options().for_new_network([recording]))
        sections.append(inspection_section(recording, summary, batches))
    return write_sections(path, sections)


def sample_batches(
    recordings: Sequence[Recording], recipe: Recipe, generated: Views | None = None
) -> list[Batch]:
    """Enough for a histogram. Empty if the recordings are too short to train on."""
    rng = np.random.default_rng(0)
    try:
        sampler = Sampler(
            recordings, recipe.transform, recipe.augmentation, rng, generated=generated
        )
    except InputError:
        return []
    # As floats, a network's inputs could take a gigabyte, and nothing here shows them.
    return [replace(sampler.batch(_BATCH_SIZE), inputs=()) for _ in range(_BATCHES)]
