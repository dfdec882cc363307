"""How recordings, models, scores, laps and runs show in a notebook."""

from collections.abc import Sequence
from pathlib import Path

from autopilot.evaluation.lap_result import Lap, verdicts
from autopilot.evaluation.scoring import Score
from autopilot.evaluation.summary import summarise
from autopilot.model.files.card import Card
from autopilot.preprocessing.recordings.recording import Recording
from autopilot.reports import plots
from autopilot.reports.html import data_url, picture_url, render
from autopilot.reports.inspection import telling_rows
from autopilot.reports.score_table import CAVEAT, lap_table, score_table

_LARGEST_VIDEO_BYTES = 20 * 2**20  # It is kept inside the notebook's file.
_WIDEST_PICTURE_PX = 320


def recording_html(recording: Recording) -> str:
    summary = summarise(recording)
    pictures = [
        (
            picture_url(recording.frame(row)),
            f"row {row}, steering {recording.steering[row]:+.2f}",
            _WIDEST_PICTURE_PX * 3 // 4,
        )
        for row in telling_rows(recording)
    ]
    histogram = plots.steering_histogram(recording.steering, None)
    lines = [summary.headline, *(f"{each.what} {each.advice}" for each in summary.findings)]
    return _card(recording.name, lines, [*pictures, _plot(histogram, _WIDEST_PICTURE_PX)])


def model_html(name: str, card: Card, weight_count: int, verdict: str) -> str:
    assumed = " (assumed)" * card.is_assumed
    about = f"{weight_count:,} weights. Its input{assumed}: {card.transform.describe()}."
    loss = [_plot(plots.loss_plot(card), 480)] if card.epochs else []
    return _card(name, [about, *verdict.splitlines()], loss)


def scores_html(scores: Sequence[Score]) -> str:
    floors = {each.track: each.straight_departures for each in scores}
    straight = ", ".join(f"{track} {count} times" for track, count in floors.items())
    lines = [f"A car that never steers leaves {straight}.", CAVEAT] if scores else []
    return _card("", lines, table=score_table(scores))


def laps_html(laps: Sequence[Lap]) -> str:
    is_sweep = len({each.perturb for each in laps}) > 1
    return _card("", [] if is_sweep else verdicts(laps), table=lap_table(laps))


def run_html(description: str, video: Path | None) -> str:
    url = None
    if video and video.is_file() and video.stat().st_size <= _LARGEST_VIDEO_BYTES:
        url = data_url("video/mp4", video.read_bytes())
    return _card("", description.splitlines(), video=url)


def _plot(png: bytes, width_px: int) -> tuple[str, str, int]:
    return data_url("image/png", png), "", width_px


def _card(
    title: str,
    lines: Sequence[str],
    pictures: Sequence[tuple[str, str, int]] = (),
    table: Sequence[Sequence[str]] = (),
    video: str | None = None,
) -> str:
    return render(
        "notebook.html", title=title, lines=lines, pictures=pictures, table=table, video=video
    )
