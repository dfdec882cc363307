"""A car on a circuit."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from autopilot.driving.pilot import Command, Cruise, Telemetry
from autopilot.preprocessing.arrays import Pixels
from autopilot.preprocessing.frames import decode_frame, encode_frame
from autopilot.preprocessing.geometry.car import PHYSICS_STEP_S
from autopilot.worlds.circuits.circuit import Circuit
from autopilot.worlds.circuits.placing import Place, place_of, pose_at
from autopilot.worlds.circuits.truth import Oracle, Truth
from autopilot.worlds.circuits.vehicle import Vehicle
from autopilot.worlds.delay import DelayLine
from autopilot.worlds.pace import Lockstep, Pace
from autopilot.worlds.views import Perturbation, View, unchanged

FRAMES_PER_S = 10
SIMULATOR_DELAY_MS = 70.0
_DEPARTS_WITHIN_M = 0.5  # Of the edge.
_RESTART_AHEAD_M = 5.0


class Tick(NamedTuple):
    """The car after one step of the physics."""

    time_s: float
    place: Place
    velocity_mps: float
    wheel: float
    departs: bool  # It is then put back in the middle, a little further on.


class Stride(NamedTuple):
    """From one frame to the next."""

    at_frame: Truth
    ticks: list[Tick]

    @property
    def departs(self) -> bool:
        return any(tick.departs for tick in self.ticks)


class CircuitWorld:
    def __init__(
        self,
        circuit: Circuit,
        cruise: Cruise,
        pace: Pace | None = None,
        laps: float = 1,
        delay_s: float = 0.0,
        perturb: Perturbation = unchanged,
    ) -> None:
        """`cruise` is the speed that the expert's commands aim at."""
        self.circuit, self.cruise, self._road = circuit, cruise, circuit.road
        self._pace, self._laps, self._delay_s = pace or Lockstep(FRAMES_PER_S), laps, delay_s
        self._render, self._perturb = circuit.renderer.render, perturb
        self._oracle = Oracle(circuit.road, cruise.speed_mps)
        self.reset()

    def clock(self) -> float:
        return self._time_s

    def reset(self) -> None:
        self.vehicle, self._time_s = Vehicle(), 0.0
        self.put(Place(0.0, self.circuit.plan.start_right_m))
        self._commands = DelayLine(self._delay_s)
        self._pace.start()

    def put(self, place: Place) -> None:
        """Put the car down, at the speed that it has."""
        self.place = place
        self.vehicle.put_down(pose_at(self._road, place))

    def view(self) -> Pixels:
        seen = View(*self._render(self.vehicle.pose), self.place.along_m, self._time_s)
        return self._perturb(seen)

    def truth(self) -> Truth:
        return self._oracle.truth(self.vehicle.pose, self.place, abs(self.vehicle.velocity_mps))

    def telemetry(self) -> Telemetry:
        """As the simulator sends it: the frame has been a JPEG, and the speed has no sign."""
        car, jpeg = self.vehicle, encode_frame(self.view())
        return Telemetry(
            decode_frame(jpeg), abs(car.velocity_mps), car.steering, max(car.throttle, 0), jpeg
        )

    @property
    def is_over(self) -> bool:
        return self.place.along_m >= self._laps * self._road.length_m

    def observe(self) -> Telemetry | None:
        return None if self.is_over else self.telemetry()

    def step(self, command: Command) -> Stride:
        stride = Stride(self.truth(), list(self._catch_up()))
        self._commands.send(self._time_s, command)
        self._pace.await_frame()
        stride.ticks.extend(self._catch_up())
        return stride

    def _catch_up(self) -> Iterator[Tick]:
        vehicle, road, until_s = self.vehicle, self._road, self._pace.now_s()
        while self._time_s + PHYSICS_STEP_S <= until_s + 1e-9:
            for _, command in self._commands.arrivals(self._time_s):
                vehicle.steering = min(max(command.steering, -1.0), 1.0)
                vehicle.throttle = min(max(command.throttle, -1.0), 1.0)
            vehicle.step(math.sin(vehicle.pose.pitch_rad))
            self._time_s += PHYSICS_STEP_S
            self.place = place = place_of(road, vehicle.pose, self.place.along_m)
            vehicle.settle(pose_at(road, place))
            limit_m = road.at(place.along_m).half_width_m - _DEPARTS_WITHIN_M
            if departs := abs(place.offset_m) > limit_m:
                self.put(Place(place.along_m + _RESTART_AHEAD_M))
            yield Tick(self._time_s, place, vehicle.velocity_mps, vehicle.wheel, departs)
