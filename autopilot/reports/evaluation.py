"""The HTML report of `evaluate` and of `lap`: where each model left the road, and what it saw."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from autopilot.evaluation.conditions import CLEAR
from autopilot.evaluation.lap_result import Lap
from autopilot.evaluation.scoring import Score
from autopilot.preprocessing.geometry.car import MPS_PER_MPH
from autopilot.preprocessing.outputs import Output
from autopilot.preprocessing.recordings.recording import Recording
from autopilot.reports import plots
from autopilot.reports.html import picture_url, write_page
from autopilot.reports.witness import Brief, Glimpse, Still, Witness
from autopilot.worlds.circuits.road import Road
from autopilot.worlds.circuits.world import FRAMES_PER_S, Stride
from autopilot.worlds.replay import DEPARTURE_M, Moment
from autopilot.worlds.rollout import Step

REPLAY_BRIEF = Brief("driver", lead_up_frames=13, stills=3, fps=15, scale=1.5, crf=30)
LAP_BRIEF = Brief("expert", lead_up_frames=25, stills=4, fps=FRAMES_PER_S, scale=2, crf=33)
_MOST_VIDEO_BYTES = 100e6  # A browser is slow to open a larger page.


@dataclass(frozen=True)
class Drive:
    """One model on one road, in one weather."""

    road: str
    title: str
    video: bytes
    timeline: bytes
    route: bytes
    departures: list[tuple[str, list[Still]]]


def see_replay(witness: Witness, recording: Recording, step: Step[Moment]) -> None:
    moment = step.truth
    recorded = recording.steering[moment.row]
    witness.see(step, Glimpse(recorded, moment.offset_m, moment.departs, moment.fresh_start))
    if moment.departs:
        drivers_view = picture_url(recording.frame(moment.row))
        witness.strips[-1].append(Still(drivers_view, "The recorded driver's view"))


def see_lap(witness: Witness, step: Step[Stride]) -> None:
    truth, speed_mph = step.truth.at_frame, (step.telemetry.speed_mps or 0) / MPS_PER_MPH
    remark = f"{truth.place.along_m:.0f} m    {speed_mph:.0f} mph    "
    known = Glimpse(truth.expert.steering, truth.place.offset_m, step.truth.departs, remark=remark)
    witness.see(step, known)


def replay_drive(score: Score, witness: Witness, recording: Recording) -> Drive:
    places = [f"Off to the {e.side} at row {e.row}, {e.time_s:.0f} s" for e in score.departed_at]
    rows = np.flatnonzero(np.isin(recording.log_row, [each.row for each in score.departed_at]))
    outcome = f"{score.departures} departure{'s' * (score.departures != 1)}"
    return Drive(
        score.track,
        _title(score, outcome),
        witness.video,
        _timeline(score, witness, "recorded driver", DEPARTURE_M),
        plots.route_plot(recording, rows.tolist()),
        list(zip(places, witness.strips, strict=True)),
    )


def lap_drive(lap: Lap, witness: Witness, road: Road) -> Drive:
    places = [f"Off to the {e.side} at {e.along_m:.0f} m, {e.where}" for e in lap.departed_at]
    departures_m = road.middle_m[road.rows(np.array([each.along_m for each in lap.departed_at]))]
    return Drive(
        lap.place,
        _title(lap, lap.outcome),
        witness.video,
        _timeline(lap, witness, "expert", float(road.half_width_m.max())),
        plots.circuit_plot(road.middle_m[:, ::2], departures_m[:, ::2]),
        list(zip(places, witness.strips, strict=True)),
    )


def _title(result: Score | Lap, outcome: str) -> str:
    return f"{result.model}{'' if result.perturb == CLEAR else f' in {result.perturb}'}: {outcome}"


def _timeline(result: Score | Lap, witness: Witness, reference: str, limit_m: float) -> bytes:
    departures_s = [each.time_s for each in result.departed_at]
    return plots.model_against_driver(np.array(witness.timeline), departures_s, reference, limit_m)


def write_report(
    path: Path,
    about: str,
    table: Sequence[Sequence[str]],
    sweep: bytes | None,
    remarks: Sequence[str],
    drives: Sequence[Drive],
) -> Output:
    before = np.cumsum([0, *(len(each.video) for each in drives)])
    drives = [
        each if used < _MOST_VIDEO_BYTES else replace(each, video=b"")
        for each, used in zip(drives, before, strict=False)
    ]
    return write_page(
        path,
        "evaluation.html",
        about=about,
        table=table,
        sweep=sweep,
        remarks=remarks,
        drives=drives,
    )
