"""The HTML report of `autopilot inspect`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from autopilot.evaluation.summary import Summary
from autopilot.preprocessing.geometry.camera import Side
from autopilot.preprocessing.outputs import Output
from autopilot.preprocessing.recordings.recording import Recording
from autopilot.preprocessing.samples.batch import Batch
from autopilot.reports import plots
from autopilot.reports.html import picture_url, write_page
from autopilot.reports.overlay import full_contrast

_SHEET_IMAGES = 24


def write_sections(path: Path, sections: Sequence[dict[str, Any]]) -> Output:
    return write_page(path, "inspection.html", tracks=sections)


def telling_rows(recording: Recording) -> list[int]:
    """A left bend, the median steering, and a right bend."""
    by_steering = np.argsort(recording.steering, kind="stable")
    return [int(by_steering[round(share * (len(recording) - 1))]) for share in (0.01, 0.5, 0.99)]


def inspection_section(
    recording: Recording, summary: Summary, batches: Sequence[Batch]
) -> dict[str, Any]:
    trained_on = np.concatenate([batch.steering for batch in batches]) if batches else None
    sheet = [
        pair for batch in batches[:1] for pair in zip(batch.images, batch.steering, strict=True)
    ]
    return {
        "summary": summary,
        "histogram": plots.steering_histogram(recording.steering, trained_on),
        "route": summary.seconds and plots.route_plot(recording),
        "timeline": summary.seconds and plots.controls_over_time(recording),
        "moments": [_three_cameras(recording, row) for row in telling_rows(recording)],
        "sheet": [
            (picture_url(full_contrast(image)), label)
            for image, label in sheet[:: len(sheet) // _SHEET_IMAGES or 1]
        ],
    }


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
