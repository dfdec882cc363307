"""How well a freshly trained model drives, in plain words."""

from collections.abc import Sequence

import numpy as np

from autopilot.simulator.conditions import Conditions
from autopilot.simulator.replay import Replay
from autopilot.simulator.scoring import drive_through, score_always_straight
from model.driver import Driver
from model.open_loop import open_loop_score
from preprocessing.recordings.recording import Recording

NO_REPLAY = "A real car's camera cannot be replayed in closed loop, so this is open-loop error."
_PROBED_ROWS = 40
_PROBE_OFFSET_M = 0.8
_LEAST_VARIATION = 0.01


def verdict(driver: Driver, held_out: Sequence[Recording], kind: str = "held-out") -> list[str]:
    if held_out[0].manifest.camera is None:
        return [f"{NO_REPLAY} On held-out time: {open_loop_score(driver, held_out).describe()}."]
    driven = [each for each in held_out if each.driving_s]
    if not driven:
        return ["The held-out rows cannot be replayed; score it with `autopilot evaluate`."]
    departures, mean_offset_m = drive_through(driver, driven)
    floor = sum(score_always_straight(each).departures for each in driven)
    summary = (
        f"In {sum(each.driving_s for each in driven):.0f} s of {kind} driving, replayed, it left "
        f"the road {departures} times (always straight: {floor}) and kept {mean_offset_m:.2f} m "
        "from the driver's line on average."
    )
    return [summary, *_warnings(driver, max(driven, key=len))]


def _warnings(driver: Driver, recording: Recording) -> list[str]:
    replay = Replay(recording, Conditions())
    rows = range(0, len(recording), -(-len(recording) // _PROBED_ROWS))
    sides_m = (-_PROBE_OFFSET_M, _PROBE_OFFSET_M)
    steering = np.array(
        [[driver.steer_at(recording, row, replay.view(row, m, 0)) for m in sides_m] for row in rows]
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
