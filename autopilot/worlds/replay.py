"""Closed-loop replay (Bojarski et al. 2016): a recording as a world that a pilot can steer in."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from autopilot.driving.pilot import Command, Cruise, Pilot, Telemetry
from autopilot.model.policy import Policy
from autopilot.preprocessing.arrays import Pixels
from autopilot.preprocessing.recordings.recording import Recording
from autopilot.worlds.delay import DelayLine
from autopilot.worlds.rollout import Step, rollout

DEPARTURE_M = 3.0
DEPARTURE_RAD = math.radians(40)


class Moment(NamedTuple):
    """The car at one row. Its pose is relative to the recorded one."""

    row: int
    offset_m: float
    yaw_rad: float
    fresh_start: bool  # It was put on the recorded path just now.
    departs: bool  # The command takes it past the limit.


class Replay:
    """A step for each row at which the recorded car moved forward. The pedals do nothing."""

    def __init__(
        self,
        recording: Recording,
        render: Callable[[int, float, float], Pixels],
        delay_s: float = 0.0,
        limit_m: float = DEPARTURE_M,
    ) -> None:
        """`render` takes a row, an offset and a yaw."""
        self._recording, self._render = recording, render
        self._delay_s, self._limit_m = delay_s, limit_m
        stretch_of = np.full(len(recording), -1)
        for number, stretch in enumerate(recording.stretches):
            stretch_of[stretch] = number
        rows = np.flatnonzero((stretch_of >= 0) & recording.moving_forward & recording.usable)
        is_last = np.diff(stretch_of[rows], append=-1) != 0
        is_last |= ~np.append(recording.usable[1:], False)[rows]
        curvature_per_m = recording.manifest.car.curvature_per_m(recording.steering)
        columns = recording.step_s[rows], recording.speed_mps[rows], curvature_per_m[rows], is_last
        # Python's own numbers are several times as quick as NumPy's, one at a time.
        self.rows: list[int] = rows.tolist()
        self._table = np.column_stack(columns).tolist()

    def drive(self, policy: Policy) -> Iterator[Step[Moment]]:
        cruise = Cruise(coasting=True)  # The speed is the recording's.
        return rollout(self, Pilot(policy, cruise, self.clock, forgiving=False))

    def clock(self) -> float:
        return self._time_s

    def reset(self) -> None:
        self._position, self._time_s = 0, 0.0
        self._put_on_path()

    def _put_on_path(self) -> None:
        self._pose = 0.0, 0.0
        self._steering: float | None = None
        self._commands = DelayLine(self._delay_s)

    def observe(self) -> Telemetry | None:
        if self._position == len(self.rows):
            return None
        row = self.rows[self._position]
        pedals, speed_mps = self._recording.readings(row), self._table[self._position][1]
        view = self._render(row, *self._pose)
        return Telemetry(view, speed_mps, throttle=pedals.throttle, brake=pedals.brake)

    def step(self, command: Command) -> Moment:
        step_s, speed_mps, recorded_per_m, is_last = self._table[self._position]
        fresh_start, pose = self._steering is None, self._pose
        for duration_s, steering in self._wheel_positions(command, step_s):
            steered_per_m = float(self._recording.manifest.car.curvature_per_m(steering))
            pose = _advance(*pose, speed_mps * duration_s, steered_per_m, recorded_per_m)
        departs = abs(pose[0]) > self._limit_m or abs(pose[1]) > DEPARTURE_RAD
        moment = Moment(self.rows[self._position], *self._pose, fresh_start, departs)
        self._position, self._time_s, self._pose = self._position + 1, self._time_s + step_s, pose
        if departs or is_last:
            self._put_on_path()
        return moment

    def _wheel_positions(self, command: Command, step_s: float) -> Iterator[tuple[float, float]]:
        """How long the wheel stays at each position. The very first command holds at once."""
        start_s, end_s = self._time_s, self._time_s + step_s
        self._commands.send(start_s, command)
        if self._steering is None:
            self._steering = command.steering
        for due_s, arrived in self._commands.arrivals(end_s):
            if due_s > start_s:
                yield due_s - start_s, self._steering
                start_s = due_s
            self._steering = arrived.steering
        yield end_s - start_s, self._steering


def _advance(
    offset_m: float, yaw_rad: float, step_m: float, steered_per_m: float, recorded_per_m: float
) -> tuple[float, float]:
    """The bicycle model in the coordinates of the recorded path."""
    path_turn_per_m = recorded_per_m * math.cos(yaw_rad) / max(1 - recorded_per_m * offset_m, 0.2)
    turn_rad = step_m * (steered_per_m - path_turn_per_m)
    return offset_m + step_m * math.sin(yaw_rad + turn_rad / 2), yaw_rad + turn_rad
