"""A car on a circuit, with the time and the score of its run."""

import itertools
import math
from collections import deque
from dataclasses import dataclass

from autopilot.preprocessing.errors import InputError
from autopilot.preprocessing.frames import encode_frame
from autopilot.preprocessing.geometry.camera import Side
from autopilot.preprocessing.geometry.car import MPS_PER_MPH, PHYSICS_STEP_S, SIMULATOR_CAR
from autopilot.worlds.practice.circuit import HALF_WIDTH_M, make_circuit
from autopilot.worlds.practice.looks import LOOKS
from autopilot.worlds.practice.renderer import Renderer
from autopilot.worlds.practice.vehicle import Pose, Vehicle

_WHEEL_OFF_ROAD_M = HALF_WIDTH_M - SIMULATOR_CAR.width_m / 2
_GIVE_UP_AFTER_S = 20.0
# The speed error counts once the car has got going, and has been out of a bend for a while.
_STRAIGHT_STEERING, _STARTING_S, _SETTLING_S = 0.1, 2.5, 1.25


@dataclass(frozen=True)
class Result:
    laps: float
    seconds: float
    lap_times_s: tuple[float, ...]
    departures: int
    largest_offset_m: float
    speed_error_mph: float | None  # The mean on straights; bends are taken slower on purpose.

    def describe(self) -> str:
        times = ", ".join(f"{each:.1f} s" for each in self.lap_times_s) or "none finished"
        speed = (
            "not measured" if self.speed_error_mph is None else f"{self.speed_error_mph:.2f} mph"
        )
        return (
            f"Laps: {self.laps:.2f}. Lap time: {times}. Departures: {self.departures}. "
            f"Largest offset: {self.largest_offset_m:.2f} m. Speed error on straights: {speed}."
        )


class World:
    def __init__(self, seed: int, look: str, target_mps: float, delay_s: float = 0.0) -> None:
        if look not in LOOKS:
            raise InputError(f"There is no look {look!r}; choose from {', '.join(LOOKS)}.")
        self.circuit = make_circuit(seed)
        self.renderer = Renderer(self.circuit, LOOKS[look], seed)
        self.vehicle = Vehicle()
        self.target_mps, self._delay_s = target_mps, delay_s
        self.time_s = self.along_m = 0.0
        self._commands: deque[tuple[float, float, float]] = deque()
        self._departures = 0
        self._lap_ends_s = [0.0]
        self._furthest_m = self._progressed_s = self._largest_offset_m = 0.0
        self._turned_s, self._speed_error_mps_s, self._straight_s = _STARTING_S, 0.0, 0.0

    @property
    def speed_mph(self) -> float:
        return abs(self.vehicle.velocity_mps) / MPS_PER_MPH

    def jpeg(self, side: Side = Side.CENTER) -> bytes:
        return encode_frame(self.renderer.render(self.vehicle.pose, side))

    def command(self, steering: float, throttle: float) -> None:
        self._commands.append((self.time_s + self._delay_s, steering, throttle))

    def place(self, right_m: float = 0.0, yaw_rad: float = 0.0) -> None:
        """Put the car down beside the centre line, at the speed that it has."""
        index = self.circuit.index(self.along_m)
        east_m, north_m = self.circuit.beside(right_m)[index]
        self.vehicle.pose = Pose(east_m, north_m, self.circuit.yaw_rad[index] + yaw_rad)

    def is_over(self, laps: float) -> bool:
        """The laps are done, or the car has stopped getting anywhere."""
        stalled = self.time_s - self._progressed_s > _GIVE_UP_AFTER_S and self.target_mps > 0
        return stalled or self.along_m >= laps * self.circuit.length_m

    def advance_to(self, time_s: float) -> None:
        vehicle = self.vehicle
        while self.time_s + PHYSICS_STEP_S <= time_s + 1e-9:
            while self._commands and self._commands[0][0] <= self.time_s + 1e-9:
                _, steering, throttle = self._commands.popleft()
                vehicle.steering = min(max(steering, -1.0), 1.0)
                vehicle.throttle = min(max(throttle, -1.0), 1.0)
            vehicle.step(self.circuit.slope(self.along_m))
            self.time_s += PHYSICS_STEP_S
            self._keep_score()

    def _keep_score(self) -> None:
        pose, to_middle_m = self.vehicle.pose, SIMULATOR_CAR.wheelbase_m / 2
        self.along_m, right_m = self.circuit.locate(
            pose.east_m + to_middle_m * math.sin(pose.yaw_rad),
            pose.north_m + to_middle_m * math.cos(pose.yaw_rad),
            self.along_m,
        )
        self._largest_offset_m = max(self._largest_offset_m, abs(right_m))
        if abs(right_m) > _WHEEL_OFF_ROAD_M:
            self._departures += 1
            self.place()
        if self.along_m > self._furthest_m or not self.target_mps:
            self._furthest_m, self._progressed_s = self.along_m, self.time_s
        if self.along_m >= len(self._lap_ends_s) * self.circuit.length_m:
            self._lap_ends_s.append(self.time_s)
        if abs(self.vehicle.wheel) > _STRAIGHT_STEERING:
            self._turned_s = max(self._turned_s, self.time_s)
        if self.time_s - self._turned_s > _SETTLING_S:
            self._straight_s += PHYSICS_STEP_S
            error_mps = abs(self.vehicle.velocity_mps - self.target_mps)
            self._speed_error_mps_s += error_mps * PHYSICS_STEP_S

    def result(self) -> Result:
        error_mph = (
            self._speed_error_mps_s / self._straight_s / MPS_PER_MPH if self._straight_s else None
        )
        return Result(
            laps=self.along_m / self.circuit.length_m,
            seconds=self.time_s,
            lap_times_s=tuple(end - start for start, end in itertools.pairwise(self._lap_ends_s)),
            departures=self._departures,
            largest_offset_m=self._largest_offset_m,
            speed_error_mph=error_mph,
        )
