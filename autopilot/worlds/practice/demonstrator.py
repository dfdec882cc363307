"""The built-in driver, which knows where the road is and records laps to learn from."""

import time
from pathlib import Path

import numpy as np

from autopilot.driving.speed_control import SpeedController
from autopilot.preprocessing.geometry.camera import Side
from autopilot.preprocessing.geometry.car import SIMULATOR_CAR
from autopilot.preprocessing.geometry.path import rotate
from autopilot.preprocessing.recordings.log_numbers import Controls
from autopilot.preprocessing.recordings.manifest import Manifest
from autopilot.preprocessing.recordings.writer import PAUSE_MS, RecordingWriter
from autopilot.worlds.practice.world import Result, World

_ROW_S = 0.1
_AIM_M = 5.0
_RECOVERY_EVERY_ROWS = 90
_RECOVERY_OFFSET_M, _RECOVERY_YAW_RAD = (1.2, 2.2), 0.1


def record_laps(
    world: World, folder: Path, laps: float, seed: int, *, recoveries: bool = True
) -> Result:
    """A recovery is made as people do it: stop recording, go to the edge, record the return."""
    rng = np.random.default_rng(seed)
    controller = SpeedController()
    writer = RecordingWriter(folder, Manifest(driver="built-in"))
    start_ms = int(time.time() * 1000)
    try:
        row = 0
        while not world.is_over(laps):
            row += 1
            if recoveries and row % _RECOVERY_EVERY_ROWS == 0:
                right_m = rng.choice((-1, 1)) * rng.uniform(*_RECOVERY_OFFSET_M)
                world.place(right_m, rng.uniform(-_RECOVERY_YAW_RAD, _RECOVERY_YAW_RAD))
                start_ms += PAUSE_MS
            steering = _steer(world)
            speed_mps = abs(world.vehicle.velocity_mps)
            throttle = controller.throttle(speed_mps, world.target_mps, world.time_s)
            controls = Controls(steering, max(0.0, throttle), max(0.0, -throttle), world.speed_mph)
            jpegs = [world.jpeg(side) for side in Side]
            writer.write(start_ms + round(world.time_s * 1000), jpegs, controls)
            world.command(steering, throttle)
            world.advance_to(row * _ROW_S)
    finally:
        writer.close()
    return world.result()


def _steer(world: World) -> float:
    pose, circuit = world.vehicle.pose, world.circuit
    east_m, north_m = circuit.points_m[circuit.index(world.along_m + _AIM_M)]
    aim = rotate(east_m - pose.east_m, north_m - pose.north_m, -pose.yaw_rad)
    return float(SIMULATOR_CAR.steering_toward(*aim))
