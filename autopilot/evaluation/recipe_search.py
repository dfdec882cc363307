"""Finds the preprocessing that a model was trained with, by trying candidates on a recording.

Colours and scales are tried first, then crops, on a few labelled frames. The best few then drive.
"""

import itertools
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from autopilot.evaluation.scoring import (
    clearly_beats_straight,
    drive_through,
    require_replayable,
    straight_departures,
)
from autopilot.model.files.loading import ModelFile
from autopilot.model.policy import NetworkPolicy, Run
from autopilot.preprocessing.arrays import Floats, Pixels
from autopilot.preprocessing.errors import InputError
from autopilot.preprocessing.geometry.camera import Side
from autopilot.preprocessing.recordings.recording import Recording
from autopilot.preprocessing.samples.balancing import balanced_chances
from autopilot.preprocessing.samples.paths import PathsAhead
from autopilot.preprocessing.transform import COLOURS, RAW_RANGE, Transform

_FRAMES, _FIRST_FRAMES = 120, 40
_DRIVEN_ROWS = 900
_SHORTLIST, _FINALISTS = 3, 3
_USUAL_CROP, _WHOLE_FRAME = (60, 135), (0, 160)
_CROPS = (
    *itertools.product((32, 40, 50, 60, 70), (125, 135, 140)),
    (40, 160),
    (60, 160),
    (80, 160),
    _WHOLE_FRAME,
)
_SCALINGS = ("none", "unit", "half", "signed")
_LEAST_AGREEMENT, _WILDEST_STEERING, _LEAST_VARIATION = 0.25, 2.0, 0.005
_FEWEST_STRAIGHT_DEPARTURES = 8  # With fewer, one of many candidates may beat it by luck.
_TOO_LITTLE = "The recording has too little driving to try a model on. Record a whole lap."


@dataclass(frozen=True)
class Candidate:
    transform: Transform
    agreement: float  # Correlation with the steering that would follow the driver's path.
    departures: int
    mean_offset_m: float
    problem: str | None


class RecipeSearch:
    def __init__(self, model: ModelFile, run: Run, recordings: Sequence[Recording]) -> None:
        self._model, self._run = model, run
        for recording in recordings:
            require_replayable(recording)
        self._drives = [_bendiest(each, _DRIVEN_ROWS // len(recordings)) for each in recordings]
        self._straight = straight_departures(self._drives)
        if self._straight < _FEWEST_STRAIGHT_DEPARTURES:
            raise InputError(_TOO_LITTLE)
        self._frames, self._labels = _labelled_frames(recordings)
        self._steering: dict[Transform, list[float]] = {}

    def rank(self, start: Transform, stated: Mapping[str, Any]) -> list[Candidate]:
        """The finalists, best first. Fields named in `stated` stay as `start` has them."""

        def vary(transforms: Iterable[Transform], **options: Sequence[Any]) -> list[Transform]:
            free = {name: values for name, values in options.items() if name not in stated}
            changes = [
                dict(zip(free, each, strict=True)) for each in itertools.product(*free.values())
            ]
            return [replace(transform, **change) for transform in transforms for change in changes]

        height, width, channels = self._model.input_shape
        is_raw = (width, height) == start.frame_size
        first_crops, crops = (_USUAL_CROP, _WHOLE_FRAME), _CROPS
        if width == start.frame_size[0] and height <= start.frame_size[1]:  # Cropped, not resized.
            crops = tuple(
                (top, top + height) for top in range(0, start.frame_size[1] - height + 1, 5)
            )
            first_crops = min(crops, key=lambda rows: abs(rows[1] - _USUAL_CROP[1])), crops[-1]
        candidates = vary(
            [start],
            rows=first_crops,
            colour=[name for name, (_, one) in COLOURS.items() if (one is None) == (channels == 3)],
            scaling=_SCALINGS[:1] if self._model.pixel_range != RAW_RANGE else _SCALINGS,
        )
        shortlist = self._best(self._best(candidates, 3 * _SHORTLIST, _FIRST_FRAMES), _SHORTLIST)
        shortlist = (
            self._best(vary(shortlist, rows=crops), 3 * _SHORTLIST, _FIRST_FRAMES) + shortlist
        )
        finalists = self._best(shortlist, _FINALISTS)
        if not is_raw:
            finishes = {"interpolation": ("area", "bilinear"), "blur_px": (0, 3)}
            finalists = [self._best(vary([each], **finishes), 1)[0] for each in finalists]
            # A blur often fits the labels a little better, and yet drives worse.
            finalists += vary(finalists, blur_px=(0,))
        # Nearly all networks of its kind had the usual recipe, so only clear evidence counts.
        if usual := self._model.usual_transform:
            finalists.append(usual := replace(usual, **stated))

        def merit(each: Candidate) -> tuple[bool, float, float]:
            departures = (each.departures - 1) / 2 if each.transform == usual else each.departures
            return each.problem is not None, departures, -each.agreement

        return sorted(map(self._drive, dict.fromkeys(finalists)), key=merit)

    def _steer(self, transform: Transform, count: int) -> Floats:
        known = self._steering.setdefault(transform, [])
        known.extend(
            self._run(transform(frame))[0].item() for frame in self._frames[len(known) : count]
        )
        return np.nan_to_num(known[:count])

    def _agreement(self, transform: Transform, count: int = _FRAMES) -> float:
        steering = self._steer(transform, count).clip(-1, 1)
        if steering.std() < _LEAST_VARIATION:
            return 0.0
        return float(np.corrcoef(steering, self._labels[:count])[0, 1])

    def _best(
        self, transforms: list[Transform], keep: int, count: int = _FRAMES
    ) -> list[Transform]:
        def error(transform: Transform) -> float:
            """Models differ in how hard they steer, so some gain is forgiven, but no bias."""
            steering, labels = self._steer(transform, count).clip(-1, 1), self._labels[:count]
            gain = np.clip(steering @ labels / max(steering @ steering, 1e-9), 0.4, 1.3)
            return float(np.square(gain * steering - labels).mean())

        return sorted(dict.fromkeys(transforms), key=error)[:keep]

    def _drive(self, transform: Transform) -> Candidate:
        agreement, typical = (
            self._agreement(transform),
            np.median(np.abs(self._steer(transform, _FRAMES))),
        )
        departures, mean_offset_m = drive_through(NetworkPolicy(transform, self._run), self._drives)
        problem = None
        if typical > _WILDEST_STEERING:
            problem = f"it typically steers {typical:.0f}, where full lock is 1"
        elif agreement < _LEAST_AGREEMENT:
            problem = f"its steering hardly follows the road (correlation {agreement:.2f})"
        elif not clearly_beats_straight(departures, self._straight):
            problem = (
                f"it leaves the road {departures} times, which is not clearly better than never "
                f"steering ({self._straight})"
            )
        return Candidate(transform, agreement, departures, mean_offset_m, problem)


def _labelled_frames(recordings: Sequence[Recording]) -> tuple[list[Pixels], Floats]:
    """Real frames of all three cameras, each with the steering that leads back to the path."""
    places: list[tuple[Recording, int, Side]] = []
    labels: list[float] = []
    for recording in recordings:
        paths, manifest = PathsAhead.of(recording), recording.manifest
        for side in Side:
            rows = np.flatnonzero(paths.known & recording.has_camera[:, side])
            aim_right_m = paths.aim_right_m[rows] - recording.camera.offsets_m[side]
            labels.extend(
                manifest.car.steering_toward(aim_right_m, paths.aim_ahead_m[rows]).mean(axis=1)
            )
            places.extend((recording, int(row), side) for row in rows)
    if len(places) < _FRAMES or np.std(labels) < _LEAST_VARIATION:
        raise InputError(_TOO_LITTLE)
    chances = balanced_chances(np.array(labels), strength=0.3)
    chosen = np.random.default_rng(0).choice(len(places), _FRAMES, replace=False, p=chances)
    return [places[i][0].frame(*places[i][1:]) for i in chosen], np.array(labels)[chosen]


def _bendiest(recording: Recording, rows: int) -> Recording:
    effort = np.cumsum(np.abs(recording.steering) * recording.speed_mps * recording.moving_forward)
    start = int(np.argmax(effort[rows:] - effort[:-rows])) if len(recording) > rows else 0
    return recording.take(slice(start, start + rows))
