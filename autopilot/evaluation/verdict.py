"""How well a freshly trained model drives, in plain words."""

from collections.abc import Callable, Sequence

import numpy as np

from autopilot.evaluation.open_loop import open_loop_score, road_iou
from autopilot.evaluation.scoring import (
    can_judge,
    clearly_beats_straight,
    drive_through,
    straight_departures,
)
from autopilot.model.policy import Policy
from autopilot.model.recipes import Recipe
from autopilot.preprocessing.recordings.recording import Recording
from autopilot.preprocessing.samples.split import split_by_time
from autopilot.worlds.warped_views import WarpedViews

NO_REPLAY = "A real car's camera cannot be replayed in closed loop, so this is open-loop error."
_SCORE_IT = "Score it with `autopilot evaluate` on whole laps, as the simulator recorded them."
_FEWEST_SECONDS = 5.0
_PROBED_ROWS = 40
_PROBE_OFFSET_M = 0.8
_LEAST_VARIATION = 0.01


def judge_of(
    recordings: Sequence[Recording], held_out: Sequence[Recording], recipe: Recipe
) -> Callable[[Policy], list[str]]:
    scored, kind = held_out, "held-out"
    if recipe.random_split:  # Lone rows cannot be driven, so take stretches that it has seen.
        scored, kind = [split_by_time(each)[1] for each in recordings], "already seen"

    def judge(policy: Policy) -> list[str]:
        lines = verdict(policy, scored, kind)
        if recipe.segment and (iou := road_iou(policy, recipe.transform, scored)) is not None:
            lines.append(f"Its road marks overlap the driven corridor with an IoU of {iou:.2f}.")
        return lines

    return judge


def verdict(policy: Policy, held_out: Sequence[Recording], kind: str = "held-out") -> list[str]:
    if held_out[0].manifest.camera is None:
        return [f"{NO_REPLAY} On held-out time: {open_loop_score(policy, held_out).describe()}."]
    warnings = _warnings(policy, max(held_out, key=len))
    if not any(each.on_path.any() for each in held_out):
        return [
            f"The {kind} rows form no path, so its driving was not judged. {_SCORE_IT}",
            *warnings,
        ]
    seconds, straight = sum(each.driving_s for each in held_out), straight_departures(held_out)
    if seconds < _FEWEST_SECONDS:
        return [
            f"{seconds:.1f} s of {kind} driving is too little to judge it by (departures when "
            f"always straight: {straight}). {_SCORE_IT}",
            *warnings,
        ]
    departures, mean_offset_m = drive_through(policy, held_out)
    summary = (
        f"In {seconds:.0f} s of {kind} driving, replayed, it left the road {departures} times "
        f"(always straight: {straight}) and kept {mean_offset_m:.2f} m from the driver's line on "
        "average."
    )
    if not can_judge(straight):
        summary += f" That is too little to judge it by. {_SCORE_IT}"
    elif not warnings and not clearly_beats_straight(departures, straight):
        warnings = [
            "Warning: that is not clearly better than never steering. Train for longer, and see "
            "with `autopilot inspect` what to record next."
        ]
    return [summary, *warnings]


def _warnings(policy: Policy, recording: Recording) -> list[str]:
    views = WarpedViews(recording)
    rows = range(0, len(recording), -(-len(recording) // _PROBED_ROWS))
    sides_m = (-_PROBE_OFFSET_M, _PROBE_OFFSET_M)
    steering = np.array(
        [
            [policy.predict(views(row, m, 0), recording.readings(row)).steering for m in sides_m]
            for row in rows
        ]
    )
    if not steering.std() > _LEAST_VARIATION:
        return [
            f"Warning: it steers a constant {steering.mean():+.2f} whatever it sees. Train for "
            "longer, and check with `autopilot inspect` that the recording has steering in it."
        ]
    from_left, from_right = steering.mean(axis=0)
    if from_left <= from_right:
        return [
            "Warning: it steers the wrong way, toward the nearer edge. Check that steering is "
            "positive to the right, and that the left and right images are not exchanged."
        ]
    return []
