"""Scores that need no replay: how near the outputs are to what was recorded."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from autopilot.model.policy import ROAD, Policy, within_lock
from autopilot.preprocessing.arrays import Floats
from autopilot.preprocessing.errors import InputError
from autopilot.preprocessing.recordings.recording import Recording
from autopilot.preprocessing.samples.corridor import corridor
from autopilot.preprocessing.samples.paths import PathsAhead
from autopilot.preprocessing.samples.viewpoints import Poses
from autopilot.preprocessing.transform import Transform

Place = tuple[Recording, int]  # A row of a recording.


@dataclass(frozen=True)
class OpenLoopScore:
    """For a real car's recording, which cannot be replayed."""

    model: str
    track: str
    rows: int
    mse: float
    rmse_wheel_rad: float
    always_zero_rmse_wheel_rad: float

    def describe(self) -> str:
        advice = (
            ". That is no better: record more bends, or train for longer"
            if self.rmse_wheel_rad >= self.always_zero_rmse_wheel_rad
            else ""
        )
        return (
            f"RMSE {self.rmse_wheel_rad:.3f} rad at the steering wheel over {self.rows:,} rows "
            f"(always zero: {self.always_zero_rmse_wheel_rad:.3f}){advice}"
        )


def usable_places(recordings: Sequence[Recording], most_each: int | None = None) -> list[Place]:
    return [
        (each, int(row)) for each in recordings for row in np.flatnonzero(each.usable)[:most_each]
    ]


def recorded_and_steered(policy: Policy, places: Sequence[Place]) -> tuple[Floats, Floats]:
    steered = [policy.predict(each.frame(row), each.readings(row)).steering for each, row in places]
    return np.array([each.steering[row] for each, row in places]), within_lock(steered)


def open_loop_score(
    policy: Policy, recordings: Sequence[Recording], name: str = ""
) -> OpenLoopScore:
    if not (places := usable_places(recordings)):
        raise InputError(f"{recordings[0].name} cannot be scored: the car only reverses there.")
    recorded, steered = recorded_and_steered(policy, places)
    mse = float(np.square(steered - recorded).mean())
    lock_rad = recordings[0].manifest.car.wheel_lock_rad
    always_zero = float(np.square(recorded).mean())
    rmse_rad = lock_rad * mse**0.5, lock_rad * always_zero**0.5
    return OpenLoopScore(name, recordings[0].name, len(recorded), mse, *rmse_rad)


def road_iou(policy: Policy, transform: Transform, recordings: Sequence[Recording]) -> float | None:
    """How well the road head's marks overlap the driven corridor, on unchanged frames."""
    both = either = 0
    for recording in recordings:
        paths, camera = PathsAhead.of(recording), recording.camera.nose_up()
        ground = Poses.unmoved().ground(camera, camera.rays(transform.rows, transform.size))
        for row in np.flatnonzero(paths.curve_fits & paths.known).tolist():
            curves = paths.curve[[row]], paths.curve_fits[[row]]
            truth = corridor(ground, transform.size[0], *curves, transform)[0] >= 0.5
            prediction = policy.predict(recording.frame(row), recording.readings(row))
            marked = prediction.outputs[ROAD] >= 0.5
            both += int((truth & marked).sum())
            either += int((truth | marked).sum())
    return both / either if either else None
