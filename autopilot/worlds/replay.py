"""Closed-loop replay (Bojarski et al. 2016): real frames, warped to where the pilot has steered."""

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from autopilot.driving.pilot import Cruise, Pilot, Telemetry
from autopilot.evaluation.conditions import Conditions, Lighting
from autopilot.model.policy import Driver
from autopilot.preprocessing.arrays import Pixels
from autopilot.preprocessing.geometry.camera import Side
from autopilot.preprocessing.geometry.warp import Warp
from autopilot.preprocessing.recordings.read_ahead import FrameReader
from autopilot.preprocessing.recordings.recording import Recording

DEPARTURE_M = 3.0
DEPARTURE_RAD = math.radians(40)


@dataclass(frozen=True)
class Moment:
    """The pilot at one row. Its pose is relative to the recorded car."""

    row: int
    offset_m: float
    yaw_rad: float
    steering: float
    view: Pixels
    fresh_start: bool  # It was put on the recorded path just now.
    departs: bool  # This steering takes it past the limit.


class Replay:
    def __init__(self, recording: Recording, conditions: Conditions) -> None:
        self._recording, self._delay_s = recording, conditions.delay_s
        self._warp = Warp(recording.camera)
        self._lighting = Lighting(recording.camera, conditions)
        self._frames = FrameReader(recording)
        self._travelled_m = (recording.step_s * recording.speed_mps).cumsum()

    def drive(self, driver: Driver, limit_m: float = DEPARTURE_M) -> Iterator[Moment]:
        """A moment for each row at which the recorded car was moving forward."""
        for stretch in self._recording.stretches:
            yield from self._drive_stretch(stretch, driver, limit_m)

    def view(self, row: int, offset_m: float, yaw_rad: float, side: Side | None = None) -> Pixels:
        """The frame from a pose, made from the nearest camera unless `side` names one."""
        if side is None:
            side = self._nearest_camera(row, self._warp.lens_offset_m(offset_m, yaw_rad))
        frame = centre = self._frames.get(row, Side.CENTER)
        if side is not Side.CENTER or offset_m or yaw_rad:
            frame = self._warp.view(self._frames.get(row, side), side, offset_m, yaw_rad, centre)
        return self._lighting(frame, self._travelled_m[row])

    def _nearest_camera(self, row: int, lens_m: float) -> Side:
        side = Side.RIGHT if lens_m > 0 else Side.LEFT
        is_nearer = lens_m / self._warp.camera.offsets_m[side] > 0.5
        return side if is_nearer and self._recording.has_camera[row, side] else Side.CENTER

    def _drive_stretch(self, stretch: range, driver: Driver, limit_m: float) -> Iterator[Moment]:
        recording, car = self._recording, self._recording.manifest.car
        now_s = offset_m = yaw_rad = 0.0
        pilot = Pilot(driver, Cruise(), clock=lambda: now_s)
        wheel = _DelayedWheel(self._delay_s)
        fresh_start = True
        rows = np.array(stretch)[recording.moving_forward[stretch]]
        columns = recording.time_s[rows], recording.step_s[rows], recording.speed_mps[rows]
        # Python's own numbers are several times as quick as NumPy's, one at a time.
        table = np.column_stack([*columns, car.curvature_per_m(recording.steering[rows])]).tolist()
        for row, numbers in zip(rows.tolist(), table, strict=True):
            now_s, step_s, speed_mps, recorded_per_m = numbers
            view = self.view(row, offset_m, yaw_rad)
            pedals = recording.readings(row, with_lidar=False)
            telemetry = Telemetry(view, speed_mps, throttle=pedals.throttle, brake=pedals.brake)
            steering = pilot.drive(telemetry).steering
            wheel.command(now_s, steering)
            pose = offset_m, yaw_rad
            for duration_s, applied in wheel.positions(now_s, step_s):
                steered_per_m = float(car.curvature_per_m(applied))
                pose = _advance(*pose, speed_mps * duration_s, steered_per_m, recorded_per_m)
            departs = abs(pose[0]) > limit_m or abs(pose[1]) > DEPARTURE_RAD
            yield Moment(row, offset_m, yaw_rad, steering, view, fresh_start, departs)
            offset_m, yaw_rad = (0.0, 0.0) if departs else pose
            fresh_start = departs
            if departs:
                wheel = _DelayedWheel(self._delay_s)


def _advance(
    offset_m: float, yaw_rad: float, step_m: float, steered_per_m: float, recorded_per_m: float
) -> tuple[float, float]:
    """The bicycle model in the coordinates of the recorded path."""
    path_turn_per_m = recorded_per_m * math.cos(yaw_rad) / max(1 - recorded_per_m * offset_m, 0.2)
    turn_rad = step_m * (steered_per_m - path_turn_per_m)
    return offset_m + step_m * math.sin(yaw_rad + turn_rad / 2), yaw_rad + turn_rad


class _DelayedWheel:
    """Each command takes effect a fixed time later. The very first holds until then."""

    def __init__(self, delay_s: float) -> None:
        self._delay_s = delay_s
        self._waiting: deque[tuple[float, float]] = deque()
        self._steering = math.nan

    def command(self, now_s: float, steering: float) -> None:
        if math.isnan(self._steering):
            self._steering = steering
        self._waiting.append((now_s + self._delay_s, steering))

    def positions(self, start_s: float, duration_s: float) -> Iterator[tuple[float, float]]:
        """How long the wheel stays at each position over the coming step."""
        end_s = start_s + duration_s
        while self._waiting and self._waiting[0][0] <= end_s:
            due_s, steering = self._waiting.popleft()
            if due_s > start_s:
                yield due_s - start_s, self._steering
                start_s = due_s
            self._steering = steering
        yield end_s - start_s, self._steering
