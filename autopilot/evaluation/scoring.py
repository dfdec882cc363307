"""Turns replays into scores."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from autopilot.evaluation.conditions import Conditions
from autopilot.model.policy import Driver, within_lock
from autopilot.preprocessing.arrays import Pixels
from autopilot.preprocessing.errors import InputError
from autopilot.preprocessing.geometry.camera import Side
from autopilot.preprocessing.recordings.recording import Recording
from autopilot.preprocessing.transform import Transform
from autopilot.worlds.replay import Moment, Replay

_ALWAYS_STRAIGHT = Driver(Transform(rows=(0, 1), size=(1, 1)), lambda _: 0.0)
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


def score(
    driver: Driver,
    recording: Recording,
    conditions: Conditions,
    witness: Callable[[Moment, float], None] | None = None,
) -> Score:
    """`witness` is shown each moment of the drive, with its time."""
    result = _score(driver, recording, Replay(recording, conditions), witness)
    return replace(result, warp_affinity=warp_affinity(driver, recording))


def score_always_straight(recording: Recording) -> Score:
    """The floor: a model that does no better has learned nothing."""
    return _score(_ALWAYS_STRAIGHT, recording, _BlindReplay(recording, Conditions()), None)


def straight_departures(recordings: Sequence[Recording]) -> int:
    return sum(score_always_straight(each).departures for each in recordings if each.driving_s)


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


class _BlindReplay(Replay):
    def view(self, row: int, offset_m: float, yaw_rad: float, side: Side | None = None) -> Pixels:
        return np.zeros((1, 1, 3), np.uint8)


def _score(
    driver: Driver,
    recording: Recording,
    replay: Replay,
    witness: Callable[[Moment, float], None] | None,
) -> Score:
    seconds = recording.driving_s
    require_replayable(recording)
    departures, offsets_m, changes, on_the_path, rows = [], [], [], [], []
    strict_departures, elapsed_s, previous = 0, 0.0, 0.0
    drives = replay.drive(driver), replay.drive(driver, NVIDIA_LIMIT_M)
    for moment, strict in zip(*drives, strict=True):
        rows.append(row := moment.row)
        if witness:
            witness(moment, elapsed_s)
        if moment.departs:
            side = "right" if moment.offset_m > 0 else "left"
            departures.append(Departure(int(recording.log_row[row]), round(elapsed_s, 2), side))
        if not moment.fresh_start:
            changes.append(abs(moment.steering - previous))
        strict_departures += strict.departs
        offsets_m.append(abs(moment.offset_m))
        on_the_path.append(driver.steer_at(recording, row, replay.view(row, 0, 0)))
        elapsed_s += float(recording.step_s[row])
        previous = moment.steering
    errors = within_lock(on_the_path) - recording.steering[rows]
    return Score(
        seconds=round(seconds, 3),
        departures=len(departures),
        autonomy=_autonomy(len(departures), seconds),
        departures_1m=strict_departures,
        autonomy_1m=_autonomy(strict_departures, seconds),
        mean_offset_m=float(np.mean(offsets_m)),
        wobble=float(np.mean(changes or [0])),
        mse=float(np.mean(np.square(errors))),
        warp_affinity=None,
        departed_at=tuple(departures),
    )


def _autonomy(departures: int, seconds: float) -> float:
    return max(0.0, 100 * (1 - _SECONDS_PER_DEPARTURE * departures / seconds))


def warp_affinity(driver: Driver, recording: Recording) -> float | None:
    """0 if the driver steers by the road, 1 if by the marks that warping leaves.

    None without side cameras, or if the driver does not respond to being off centre at all.
    """
    rows = np.flatnonzero(recording.has_camera.all(axis=1) & recording.moving_forward)
    if not len(rows):
        return None
    _, left_m, right_m = recording.camera.offsets_m
    views = (Side.RIGHT, 0), (Side.LEFT, 0), (Side.CENTER, -right_m), (Side.CENTER, -left_m)
    replay = Replay(recording, Conditions())
    steering = [
        [
            driver.steer_at(recording, row, replay.view(row, offset_m, 0, side))
            for side, offset_m in views
        ]
        for row in rows[:: -(-len(rows) // _AFFINITY_ROWS)]
    ]
    from_right, from_left, moved_left, moved_right = within_lock(steering).mean(axis=0)
    response = moved_left - moved_right
    return float((from_right - from_left) / response) if abs(response) > _LEAST_RESPONSE else None


class BriefScore(NamedTuple):
    departures: int
    mean_offset_m: float


def drive_through(driver: Driver, recordings: Sequence[Recording]) -> BriefScore:
    """The heart of a score, in a third of the time."""
    departures, offsets_m = 0, []
    for recording in recordings:
        for moment in Replay(recording, Conditions()).drive(driver):
            departures += moment.departs
            offsets_m.append(abs(moment.offset_m))
    return BriefScore(departures, float(np.mean(offsets_m or [0])))


def closed_loop_cost(driver: Driver, recordings: Sequence[Recording]) -> float:
    """Departures alone. Offsets on so short a drive are noise, and would pick unfinished models."""
    return drive_through(driver, recordings).departures
