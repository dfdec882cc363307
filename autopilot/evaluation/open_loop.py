"""Scores that need no replay: how near the outputs are to what was recorded."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from autopilot.model.files.card import Card
from autopilot.model.policy import Driver, within_lock
from autopilot.model.runtime.engine import Engine
from autopilot.preprocessing.errors import InputError
from autopilot.preprocessing.inputs import extra_arrays
from autopilot.preprocessing.recordings.recording import Recording
from autopilot.preprocessing.samples.corridor import corridor
from autopilot.preprocessing.samples.paths import PathsAhead
from autopilot.preprocessing.samples.viewpoints import Situations


@dataclass(frozen=True)
class OpenLoopScore:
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


def open_loop_score(driver: Driver, recordings: Sequence[Recording]) -> OpenLoopScore:
    forward = [(each, int(row)) for each in recordings for row in np.flatnonzero(~each.reversing)]
    if not forward:
        raise InputError(f"{recordings[0].name} cannot be scored: the car only reverses there.")
    steered = [driver.steer_at(*place) for place in forward]
    recorded = np.array([each.steering[row] for each, row in forward])
    mse = float(np.square(within_lock(steered) - recorded).mean())
    lock_rad = recordings[0].manifest.car.wheel_lock_rad
    always_zero = float(np.square(recorded).mean())
    return OpenLoopScore(len(recorded), mse, lock_rad * mse**0.5, lock_rad * always_zero**0.5)


def road_iou(road_head: Engine, card: Card, recordings: Sequence[Recording]) -> float | None:
    """How well the road head's marks overlap the driven corridor, on unchanged frames."""
    both = either = 0
    transform = card.transform
    for recording in recordings:
        paths, camera = PathsAhead.of(recording), recording.camera
        ground = Situations.unmoved().ground(camera, camera.rays(transform.rows, transform.size))
        for row in np.flatnonzero(paths.curve_fits & paths.known).tolist():
            curves = paths.curve[[row]], paths.curve_fits[[row]]
            truth = corridor(ground, transform.size[0], *curves, transform)[0] >= 0.5
            extras = extra_arrays(card.inputs, recording.readings(row, with_lidar=False))
            marked = road_head.run(transform(recording.frame(row)), *extras) >= 0.5
            both += int((truth & marked).sum())
            either += int((truth | marked).sum())
    return both / either if either else None
