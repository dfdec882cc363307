"""Laps of the practice track: recorded by the built-in driver, or driven by a server."""

import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path

import numpy as np

from autopilot.driving.pilot import Cruise
from autopilot.evaluation.laps import LapScore, drive_laps
from autopilot.preprocessing.frames import encode_frame, opencv_on_one_thread
from autopilot.preprocessing.geometry.camera import Side
from autopilot.preprocessing.recordings.manifest import Manifest
from autopilot.preprocessing.recordings.writer import PAUSE_MS, RecordingWriter
from autopilot.server.remote_pilot import remote_pilot
from autopilot.worlds.circuits.circuit import Circuit, open_circuit
from autopilot.worlds.circuits.expert import Expert
from autopilot.worlds.circuits.placing import Place
from autopilot.worlds.circuits.vehicle import Pose
from autopilot.worlds.circuits.world import CircuitWorld, Stride
from autopilot.worlds.rollout import Step

_PRACTICE_LOOK = "lake"
_MOST_ROWS_WAITING = 8
_RECOVERY_EVERY_ROWS = 90
_RECOVERY_OFFSET_M, _RECOVERY_YAW_RAD = (1.2, 2.2), 0.1


def practice_circuit(name: str | int | None, seed: int, look: str | None) -> Circuit:
    return open_circuit(seed, look or _PRACTICE_LOOK) if name is None else open_circuit(name, look)


def record_laps(
    folder: Path,
    circuit: Circuit,
    cruise: Cruise,
    laps: float = 1,
    delay_s: float = 0.0,
    *,
    recoveries: bool = True,
) -> LapScore:
    """A recovery is made as people do it: stop recording, go to the edge, record the return."""
    world = CircuitWorld(circuit, cruise, laps=laps, delay_s=delay_s)
    rng = np.random.default_rng(list(str(circuit.name).encode()))
    writer = RecordingWriter(folder, Manifest(driver="built-in"))
    start_ms, next_row = int(time.time() * 1000), 1
    waiting: deque[tuple[int, Step[Stride], Iterator[bytes]]] = deque()  # For their side cameras.

    def photograph(pose: Pose, side: Side) -> bytes:
        return encode_frame(circuit.renderer.render(pose, side)[0])

    def write_oldest() -> None:
        time_ms, step, sides = waiting.popleft()
        controls = step.command.logged_at(step.telemetry.speed_mps or 0.0)
        writer.write(time_ms, [step.telemetry.jpeg, *sides], controls)

    def record(step: Step[Stride]) -> None:
        nonlocal start_ms, next_row
        sides = pool.map(partial(photograph, step.truth.at_frame.pose), (Side.LEFT, Side.RIGHT))
        waiting.append((start_ms + round(step.time_s * 1000), step, sides))
        if len(waiting) > _MOST_ROWS_WAITING:
            write_oldest()
        next_row += 1
        if recoveries and next_row % _RECOVERY_EVERY_ROWS == 0:
            right_m = rng.choice((-1, 1)) * rng.uniform(*_RECOVERY_OFFSET_M)
            world.put(Place(world.place.along_m, right_m, rng.uniform(-1, 1) * _RECOVERY_YAW_RAD))
            start_ms += PAUSE_MS

    with closing(writer), opencv_on_one_thread(), ThreadPoolExecutor(2) as pool:
        score = drive_laps(world, Expert(world), [record])
        while waiting:
            write_oldest()
    return score


def lap_with_server(
    world: CircuitWorld,
    address: tuple[str, int],
    keep_going: Callable[[], bool] = lambda: True,
) -> LapScore:
    with remote_pilot(*address) as pilot:
        return drive_laps(world, pilot, keep_going=keep_going)
