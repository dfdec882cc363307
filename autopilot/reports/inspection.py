"""The HTML report of `autopilot inspect`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from autopilot.evaluation.summary import Summary
from autopilot.model.adapting import for_camera
from autopilot.model.recipes import RECIPES
from autopilot.preprocessing.errors import InputError
from autopilot.preprocessing.geometry.camera import Side
from autopilot.preprocessing.outputs import Output
from autopilot.preprocessing.recordings.recording import Recording
from autopilot.preprocessing.samples.batch import Batch
from autopilot.preprocessing.samples.sampler import Sampler
from autopilot.reports import plots
from autopilot.reports.html import picture_url, write_page
from autopilot.reports.overlay import full_contrast

_BATCHES, _BATCH_SIZE, _SHEET_IMAGES = 25, 72, 24


def write_inspection(
    path: Path, recordings: Sequence[Recording], summaries: Sequence[Summary]
) -> Output:
    tracks = [_section(*pair) for pair in zip(recordings, summaries, strict=True)]
    return write_page(path, "inspection.html", tracks=tracks)


def _section(recording: Recording, summary: Summary) -> dict[str, Any]:
    batches = _training_batches(recording)
    trained_on = np.concatenate([batch.steering for batch in batches]) if batches else None
    sheet = [
        pair for batch in batches[:1] for pair in zip(batch.images, batch.steering, strict=True)
    ]
    by_steering = np.argsort(recording.steering, kind="stable")
    return {
        "summary": summary,
        "histogram": plots.steering_histogram(recording.steering, trained_on),
        "route": plots.route_plot(recording),
        "timeline": plots.controls_over_time(recording),
        "moments": [
            _three_cameras(recording, by_steering[round(share * (len(recording) - 1))])
            for share in (0.01, 0.5, 0.99)
        ],
        "sheet": [
            (picture_url(full_contrast(image)), label)
            for image, label in sheet[:: _BATCH_SIZE // _SHEET_IMAGES]
        ],
    }


def _training_batches(recording: Recording) -> list[Batch]:
    recipe = for_camera(RECIPES["default"], [recording], keep_transform=False)
    try:
        sampler = Sampler(
            [recording], recipe.transform, recipe.augmentation, np.random.default_rng(0)
        )
    except InputError:
        return []  # Too short to train on, which the findings say.
    return [sampler.batch(_BATCH_SIZE) for _ in range(_BATCHES)]


def _three_cameras(recording: Recording, row: int) -> dict[str, Any]:
    return {
        "row": recording.log_row[row],
        "steering": recording.steering[row],
        "cameras": [
            (side.name.lower(), picture_url(recording.frame(row, side)))
            for side in (Side.LEFT, Side.CENTER, Side.RIGHT)
            if recording.has_camera[row, side]
        ],
    }
