"""Laps of the practice track: recorded by the built-in driver, or driven by a server."""

import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from autopilot.driving.pilot import Cruise
from autopilot.evaluation.laps import LapScore, drive_laps
from autopilot.preprocessing.frames import encode_frame
from autopilot.preprocessing.geometry.camera import Side
from autopilot.preprocessing.recordings.manifest import Manifest
from autopilot.preprocessing.recordings.writer import PAUSE_MS, RecordingWriter
from autopilot.server.remote_pilot import remote_pilot
from autopilot.worlds.pace import Lockstep
from autopilot.worlds.practice.expert import Expert
from autopilot.worlds.practice.world import PracticeWorld, Stride, practice_world
from autopilot.worlds.rollout import Step

_ROWS_PER_S = 10
_RECOVERY_EVERY_ROWS = 90
_RECOVERY_OFFSET_M, _RECOVERY_YAW_RAD = (1.2, 2.2), 0.1


def record_laps(
    folder: Path,
    seed: int,
    look: str,
    cruise: Cruise,
    laps: float = 1,
    delay_s: float = 0.0,
    *,
    recoveries: bool = True,
) -> LapScore:
    """A recovery is made as people do it: stop recording, go to the edge, record the return."""
    world = practice_world(seed, look, Lockstep(_ROWS_PER_S), laps, delay_s)
    rng = np.random.default_rng(seed)
    writer = RecordingWriter(folder, Manifest(driver="built-in"))
    start_ms, next_row = int(time.time() * 1000), 1

    def record(step: Step[Stride]) -> None:
        nonlocal start_ms, next_row
        sides = (world.render(step.truth.pose, side) for side in (Side.LEFT, Side.RIGHT))
        frames = (each for each in (step.telemetry.frame, *sides) if each is not None)
        controls = step.command.logged_at(step.telemetry.speed_mps or 0.0)
        writer.write(start_ms + round(step.time_s * 1000), [*map(encode_frame, frames)], controls)
        next_row += 1
        if recoveries and next_row % _RECOVERY_EVERY_ROWS == 0:
            right_m = rng.choice((-1, 1)) * rng.uniform(*_RECOVERY_OFFSET_M)
            world.place(right_m, rng.uniform(-_RECOVERY_YAW_RAD, _RECOVERY_YAW_RAD))
            start_ms += PAUSE_MS

    try:
        return drive_laps(world, Expert(world, cruise.speed_mps), cruise, record)
    finally:
        writer.close()


def lap_with_server(
    world: PracticeWorld,
    address: tuple[str, int],
    cruise: Cruise,
    keep_going: Callable[[], bool] = lambda: True,
) -> LapScore:
    with remote_pilot(*address) as pilot:
        return drive_laps(world, pilot, cruise, keep_going=keep_going)
