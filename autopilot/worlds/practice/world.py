"""A car on a circuit."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

from autopilot.driving.pilot import Command, Telemetry
from autopilot.preprocessing.arrays import Pixels
from autopilot.preprocessing.errors import InputError
from autopilot.preprocessing.geometry.camera import Side
from autopilot.preprocessing.geometry.car import PHYSICS_STEP_S, SIMULATOR_CAR
from autopilot.worlds.delay import DelayLine
from autopilot.worlds.pace import Lockstep, Pace
from autopilot.worlds.practice.circuit import HALF_WIDTH_M, Circuit, make_circuit
from autopilot.worlds.practice.looks import LOOKS
from autopilot.worlds.practice.renderer import Renderer
from autopilot.worlds.practice.vehicle import Pose, Vehicle

_WHEEL_OFF_ROAD_M = HALF_WIDTH_M - SIMULATOR_CAR.width_m / 2


class Tick(NamedTuple):
    """The car after one step of the physics."""

    time_s: float
    along_m: float  # It counts on through the laps.
    right_m: float
    velocity_mps: float
    wheel: float
    departs: bool  # It is then put back in the middle.


class Stride(NamedTuple):
    """From one frame to the next."""

    pose: Pose  # At the frame.
    ticks: list[Tick]


class PracticeWorld:
    def __init__(
        self,
        circuit: Circuit,
        render: Callable[[Pose, Side], Pixels],
        pace: Pace,
        laps: float = 1,
        delay_s: float = 0.0,
    ) -> None:
        self.circuit, self.render = circuit, render
        self._pace, self._laps, self._delay_s = pace, laps, delay_s
        self.reset()

    def clock(self) -> float:
        return self._time_s

    def reset(self) -> None:
        self.vehicle = Vehicle()
        self._time_s = self.along_m = 0.0
        self._commands = DelayLine(self._delay_s)
        self._pace.start()

    def place(self, right_m: float = 0.0, yaw_rad: float = 0.0) -> None:
        """Put the car down beside the centre line, at the speed that it has."""
        index = self.circuit.index(self.along_m)
        east_m, north_m = self.circuit.beside(right_m)[index]
        self.vehicle.pose = Pose(east_m, north_m, self.circuit.yaw_rad[index] + yaw_rad)

    def view(self) -> Pixels:
        return self.render(self.vehicle.pose, Side.CENTER)

    def observe(self) -> Telemetry | None:
        if self.along_m >= self._laps * self.circuit.length_m:
            return None
        car = self.vehicle
        return Telemetry(self.view(), abs(car.velocity_mps), car.steering, max(car.throttle, 0))

    def step(self, command: Command) -> Stride:
        stride = Stride(self.vehicle.pose, list(self._catch_up()))
        self._commands.send(self._time_s, command)
        self._pace.await_frame()
        stride.ticks.extend(self._catch_up())
        return stride

    def _catch_up(self) -> Iterator[Tick]:
        vehicle, until_s = self.vehicle, self._pace.now_s()
        while self._time_s + PHYSICS_STEP_S <= until_s + 1e-9:
            for _, command in self._commands.arrivals(self._time_s):
                vehicle.steering = min(max(command.steering, -1.0), 1.0)
                vehicle.throttle = min(max(command.throttle, -1.0), 1.0)
            vehicle.step(self.circuit.slope(self.along_m))
            self._time_s += PHYSICS_STEP_S
            pose, to_middle_m = vehicle.pose, SIMULATOR_CAR.wheelbase_m / 2
            self.along_m, right_m = self.circuit.locate(
                pose.east_m + to_middle_m * math.sin(pose.yaw_rad),
                pose.north_m + to_middle_m * math.cos(pose.yaw_rad),
                self.along_m,
            )
            if departs := abs(right_m) > _WHEEL_OFF_ROAD_M:
                self.place()
            motion = vehicle.velocity_mps, vehicle.wheel
            yield Tick(self._time_s, self.along_m, right_m, *motion, departs)


def practice_world(
    seed: int, look: str, pace: Pace | None = None, laps: float = 1, delay_s: float = 0.0
) -> PracticeWorld:
    if look not in LOOKS:
        raise InputError(f"There is no look {look!r}; choose from {', '.join(LOOKS)}.")
    circuit = make_circuit(seed)
    renderer = Renderer(circuit, LOOKS[look], seed)
    return PracticeWorld(circuit, renderer.render, pace or Lockstep(15), laps, delay_s)
