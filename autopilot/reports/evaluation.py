"""The HTML report of `autopilot evaluate`: where each model left the road, and what it saw."""

import tempfile
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from autopilot.evaluation.perturbations import Conditions
from autopilot.evaluation.scoring import Score
from autopilot.model.saliency import Masks, Saliency
from autopilot.preprocessing.arrays import Pixels
from autopilot.preprocessing.outputs import Output
from autopilot.preprocessing.recordings.recording import Recording
from autopilot.reports import plots
from autopilot.reports.h264 import video_writer
from autopilot.reports.html import data_url, picture_url, write_page
from autopilot.reports.overlay import annotate, with_path, with_saliency
from autopilot.reports.score_table import CAVEAT, score_table
from autopilot.worlds.replay import Moment
from autopilot.worlds.rollout import Step

_LEAD_UP_ROWS = 13
_VIDEO_QUALITY = 32  # Coarse, since the video is embedded in the page.


class Witness:
    """Watches one replay, filming it and keeping the moments before each departure."""

    def __init__(
        self, recording: Recording, saliency: Saliency | None, film: Callable[[Pixels, float], None]
    ) -> None:
        self.recording, self._saliency, self._film = recording, saliency, film
        self.video = b""
        self._lead_up: deque[tuple[Step[Moment], Masks | None]] = deque(maxlen=_LEAD_UP_ROWS)
        self.trace: list[tuple[float, float, float, float]] = []
        self.departure_rows: list[int] = []
        self.strips: list[list[dict[str, Any]]] = []

    def __call__(self, step: Step[Moment]) -> None:
        moment, view, steering = step.truth, _view(step), step.command.steering
        mask = self._saliency(view) if self._saliency else None
        if moment.fresh_start:
            self._lead_up.clear()
        self._lead_up.append((step, mask))
        recorded = self.recording.steering[moment.row]
        self.trace.append((step.time_s, recorded, steering, moment.offset_m))
        caption = f"offset {moment.offset_m:+.1f} m    departures {len(self.strips)}"
        self._film(annotate(view, steering, caption, mask, scale=1.5), step.time_s)
        if moment.departs:
            self.departure_rows.append(moment.row)
            shown = np.unique(np.linspace(0, len(self._lead_up) - 1, 3).astype(int))
            self.strips.append(
                [*(self._still(*self._lead_up[n]) for n in shown), self._drivers_view(moment.row)]
            )

    def _still(self, step: Step[Moment], mask: Masks | None) -> dict[str, Any]:
        moment, steering = step.truth, step.command.steering
        return {
            "picture": picture_url(with_path(with_saliency(_view(step), mask), steering)),
            "caption": f"{moment.offset_m:+.1f} m off; model {steering:+.2f}, "
            f"driver {self.recording.steering[moment.row]:+.2f}",
        }

    def _drivers_view(self, row: int) -> dict[str, Any]:
        return {
            "picture": picture_url(self.recording.frame(row)),
            "caption": "The recorded driver's view",
        }


def _view(step: Step[Moment]) -> Pixels:
    assert step.telemetry.frame is not None, "a world always shows a frame"
    return step.telemetry.frame


class EvaluationReport:
    def __init__(self, conditions: Conditions) -> None:
        self._conditions = conditions
        self._drives: list[dict[str, Any]] = []

    @contextmanager
    def filming(self, recording: Recording, saliency: Saliency | None) -> Iterator[Witness]:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "replay.mp4")
            with video_writer(path, fps=15, quality=_VIDEO_QUALITY) as film:
                yield (witness := Witness(recording, saliency, film))
            witness.video = path.read_bytes()

    def add(self, result: Score, witness: Witness) -> None:
        time_s, recorded, steered, offset_m = np.array(witness.trace).T
        departures_s = [each.time_s for each in result.departed_at]
        self._drives.append(
            {
                "model": result.model,
                "track": result.track,
                "score": result,
                "video": data_url("video/mp4", witness.video),
                "route": plots.route_plot(witness.recording, witness.departure_rows),
                "timeline": plots.model_against_driver(
                    time_s, recorded, steered, offset_m, departures_s
                ),
                "departures": list(zip(result.departed_at, witness.strips, strict=True)),
            }
        )

    def write(self, path: Path, results: Sequence[Score], remarks: Sequence[str]) -> Output:
        return write_page(
            path,
            "evaluation.html",
            table=score_table(results),
            caveat=CAVEAT,
            remarks=remarks,
            conditions=self._conditions,
            drives=self._drives,
        )
