"""Turns replays into scores."""

import itertools
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from autopilot.evaluation.conditions import CLEAR, Conditions
from autopilot.model.policy import FunctionPolicy, Policy, within_lock
from autopilot.preprocessing.arrays import Pixels
from autopilot.preprocessing.errors import InputError
from autopilot.preprocessing.geometry.camera import Side
from autopilot.preprocessing.recordings.recording import Recording
from autopilot.worlds.replay import Moment, Replay
from autopilot.worlds.rollout import Step
from autopilot.worlds.warped_views import WarpedViews

FLOOR_NAME = "(always straight)"
_ALWAYS_STRAIGHT = FunctionPolicy(lambda _: 0.0)
_NO_VIEW = np.zeros((1, 1, 3), np.uint8)
NVIDIA_LIMIT_M = 1.0
_SECONDS_PER_DEPARTURE = 6.0
_FEWEST_STRAIGHT_DEPARTURES = 3
_AFFINITY_ROWS = 120
_LEAST_RESPONSE = 0.005  # Below this, the affinity would be one rounding error over another.


@dataclass(frozen=True)
class Departure:
    row: int  # Among the log's data rows, as --rows counts them.
    time_s: float  # Of driving, from the first row scored.
    side: str


@dataclass(frozen=True)
class Score:
    """How one model drove one recording. docs/scoring.md defines each field."""

    model: str
    track: str
    seconds: float
    departures: int
    autonomy: float
    departures_1m: int
    autonomy_1m: float
    mean_offset_m: float
    wobble: float
    mse: float
    warp_affinity: float | None
    departed_at: tuple[Departure, ...]
    straight_departures: int
    perturb: str = CLEAR


Observer = Callable[[Step[Moment]], None]


def score(
    name: str,
    policy: Policy,
    recording: Recording,
    conditions: Conditions,
    floor: Score,
    observers: Sequence[Observer] = (),
) -> Score:
    views = WarpedViews(recording, conditions.perturbation(recording.camera))
    result = _score(name, policy, recording, views, conditions.delay_s, observers)
    return replace(
        result,
        warp_affinity=warp_affinity(policy, recording),
        straight_departures=floor.departures,
        perturb=conditions.weather.name,
    )


def score_always_straight(recording: Recording) -> Score:
    """The floor: a model that does no better has learned nothing."""
    result = _score(FLOOR_NAME, _ALWAYS_STRAIGHT, recording, lambda *_: _NO_VIEW)
    return replace(result, straight_departures=result.departures)


def straight_departures(recordings: Sequence[Recording]) -> int:
    drives = (Replay(each, lambda *_: _NO_VIEW).drive(_ALWAYS_STRAIGHT) for each in recordings)
    return sum(step.truth.departs for step in itertools.chain(*drives))


def can_judge(straight: int) -> bool:
    """On a road that hardly needs steering, few departures say nothing of a driver."""
    return straight >= _FEWEST_STRAIGHT_DEPARTURES


def clearly_beats_straight(departures: int, straight: int) -> bool:
    return can_judge(straight) and departures <= straight / 2


def require_replayable(recording: Recording) -> None:
    if not recording.on_path.any():
        raise InputError(
            f"{recording.name} cannot be replayed: its rows do not form a path. "
            "Use the log and the images as the simulator wrote them."
        )
    if not recording.driving_s:
        raise InputError(f"{recording.name} cannot be replayed: the car never drives forward.")


def _score(
    name: str,
    policy: Policy,
    recording: Recording,
    render: Callable[[int, float, float], Pixels],
    delay_s: float = 0.0,
    observers: Sequence[Observer] = (),
) -> Score:
    require_replayable(recording)
    replay = Replay(recording, render, delay_s)
    strict = Replay(recording, render, delay_s, NVIDIA_LIMIT_M)

    def seen(step: Step[Moment]) -> tuple[Moment, float, float]:
        for observe in observers:
            observe(step)
        return step.truth, step.time_s, step.command.steering

    rows = replay.rows
    passes: Sequence[Iterable[Any]] = (
        map(seen, replay.drive(policy)),
        (step.truth.departs for step in strict.drive(policy)),
        (policy.predict(render(row, 0, 0), recording.readings(row)).steering for row in rows),
    )
    # In step, they decode each frame once. But a function may remember its last frame.
    if isinstance(policy, FunctionPolicy):
        passes = list(map(list, passes))
    driven, strict_departs, on_the_path = zip(*zip(*passes, strict=True), strict=True)
    moments, times_s, steering = zip(*driven, strict=True)
    departures = tuple(
        Departure(int(recording.log_row[each.row]), round(time_s, 2), _side(each.offset_m))
        for each, time_s in zip(moments, times_s, strict=True)
        if each.departs
    )
    changes = np.abs(np.diff(steering))[[not each.fresh_start for each in moments[1:]]]
    seconds = recording.driving_s
    return Score(
        model=name,
        track=recording.name,
        seconds=round(seconds, 3),
        departures=len(departures),
        autonomy=_autonomy(len(departures), seconds),
        departures_1m=sum(strict_departs),
        autonomy_1m=_autonomy(sum(strict_departs), seconds),
        mean_offset_m=float(np.mean([abs(each.offset_m) for each in moments])),
        wobble=float(changes.mean()) if len(changes) else 0.0,
        mse=float(np.mean(np.square(within_lock(on_the_path) - recording.steering[rows]))),
        warp_affinity=None,
        departed_at=departures,
        straight_departures=0,
    )


def _side(offset_m: float) -> str:
    return "right" if offset_m > 0 else "left"


def _autonomy(departures: int, seconds: float) -> float:
    return max(0.0, 100 * (1 - _SECONDS_PER_DEPARTURE * departures / seconds))


def warp_affinity(policy: Policy, recording: Recording) -> float | None:
    """0 if the policy steers by the road, 1 if by the marks that warping leaves.

    None without side cameras, or if the policy does not respond to being off centre at all.
    """
    rows = np.flatnonzero(recording.has_camera.all(axis=1) & recording.moving_forward)
    if not len(rows):
        return None
    _, left_m, right_m = recording.camera.offsets_m
    poses = (Side.RIGHT, 0), (Side.LEFT, 0), (Side.CENTER, -right_m), (Side.CENTER, -left_m)
    views = WarpedViews(recording)
    steering = [
        [
            policy.predict(views(row, offset_m, 0, side), recording.readings(row)).steering
            for side, offset_m in poses
        ]
        for row in rows[:: -(-len(rows) // _AFFINITY_ROWS)]
    ]
    from_right, from_left, moved_left, moved_right = within_lock(steering).mean(axis=0)
    response = moved_left - moved_right
    return float((from_right - from_left) / response) if abs(response) > _LEAST_RESPONSE else None


class BriefScore(NamedTuple):
    departures: int
    mean_offset_m: float


def drive_through(policy: Policy, recordings: Sequence[Recording]) -> BriefScore:
    """The heart of a score, in a third of the time."""
    departures, offsets_m = 0, []
    for recording in recordings:
        for step in Replay(recording, WarpedViews(recording)).drive(policy):
            departures += step.truth.departs
            offsets_m.append(abs(step.truth.offset_m))
    return BriefScore(departures, float(np.mean(offsets_m or [0])))
