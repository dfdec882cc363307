"""Drives laps of a circuit, and keeps their score."""

import itertools
import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from autopilot.evaluation.spots import describe_spot
from autopilot.preprocessing.geometry.car import MPS_PER_MPH, PHYSICS_STEP_S
from autopilot.preprocessing.geometry.lanes import LANES
from autopilot.worlds.circuits.world import CircuitWorld, Stride, Tick
from autopilot.worlds.rollout import Controller, Step, rollout

_GIVE_UP_AFTER_S = 20.0
_CLEAR_OF_LINE_M = 0.5
_LEAD_IN_M = 30.0  # A car that starts beside the middle has this far to get there.
# The speed error counts once the car has got going, and has been out of a bend for a while.
_STRAIGHT_STEERING, _STARTING_S, _SETTLING_S = 0.1, 2.5, 1.25

Observer = Callable[[Step[Stride]], None]


@dataclass(frozen=True)
class LapDeparture:
    along_m: float
    time_s: float
    side: str
    where: str


@dataclass(frozen=True)
class LapScore:
    laps: float
    seconds: float
    lap_times_s: tuple[float, ...]
    departures: int
    largest_offset_m: float
    mean_offset_m: float
    line_crossings: int | None  # Of the middle line, if the car was to keep to one side of it.
    speed_error_mph: float | None  # The mean on straights; bends are taken slower on purpose.
    departed_at: tuple[LapDeparture, ...]
    problem: str | None  # Why the car did not get to the end, if it gave up.

    def describe(self) -> str:
        times = ", ".join(f"{each:.1f} s" for each in self.lap_times_s) or "none finished"
        speed = (
            "not measured" if self.speed_error_mph is None else f"{self.speed_error_mph:.2f} mph"
        )
        return (
            f"Laps: {self.laps:.2f}. Lap time: {times}. Departures: {self.departures}. "
            f"Largest offset: {self.largest_offset_m:.2f} m. Speed error on straights: {speed}."
        )


def drive_laps(
    world: CircuitWorld,
    controller: Controller,
    observers: Iterable[Observer] = (),
    keep_going: Callable[[], bool] = lambda: True,
) -> LapScore:
    """Until the world's laps are done, or the car has stopped getting anywhere."""
    tally = Tally(world)
    for step in rollout(world, controller):
        tally.add(step.truth, step.command.problem)
        for observe in observers:
            observe(step)
        if tally.has_stalled or not keep_going():
            break
    return tally.score()


class Tally:
    def __init__(self, world: CircuitWorld) -> None:
        self._circuit, self._cruise = world.circuit, world.cruise
        self._lap_m, self._lap_ends_s = world.circuit.road.length_m, [0.0]
        self._time_s = self._along_m = 0.0
        self._departures: list[LapDeparture] = []
        self._problem: str | None = None
        self._furthest_m = self._progressed_s = self._largest_offset_m = self._offset_m_s = 0.0
        self._side, self._is_in_lane = LANES[world.cruise.lane or "centre"], False
        self._line_crossings = 0
        self._turned_s, self._speed_error_mps_s, self._straight_s = _STARTING_S, 0.0, 0.0

    @property
    def has_stalled(self) -> bool:
        return self._time_s - self._progressed_s > _GIVE_UP_AFTER_S

    def add(self, stride: Stride, problem: str | None = None) -> None:
        self._problem = problem
        for tick in stride.ticks:
            self._add_progress(tick)
            self._add_offset(tick)
            self._add_crossing(tick)
            self._add_speed(tick)

    def _add_progress(self, tick: Tick) -> None:
        self._time_s, self._along_m = tick.time_s, tick.place.along_m
        if self._along_m > self._furthest_m + 1 or self._cruise.stopped:
            self._furthest_m, self._progressed_s = self._along_m, tick.time_s
        if self._along_m >= len(self._lap_ends_s) * self._lap_m:
            self._lap_ends_s.append(tick.time_s)

    def _add_offset(self, tick: Tick) -> None:
        along_m, offset_m, _ = tick.place
        self._offset_m_s += abs(offset_m) * PHYSICS_STEP_S
        if along_m > _LEAD_IN_M or not 0 <= offset_m <= 1.1 * self._circuit.plan.start_right_m:
            self._largest_offset_m = max(self._largest_offset_m, abs(offset_m))
        if tick.departs:
            side, where = (
                "right" if offset_m > 0 else "left",
                describe_spot(self._circuit, along_m, offset_m),
            )
            self._departures.append(
                LapDeparture(round(along_m, 1), round(tick.time_s, 2), side, where)
            )

    def _add_crossing(self, tick: Tick) -> None:
        """A car that is put back on the line must get clear of it before it can cross it."""
        inside_m = tick.place.offset_m * math.copysign(1, self._side)
        if self._is_in_lane and (inside_m < 0 or tick.departs):
            self._line_crossings += inside_m < 0
            self._is_in_lane = False
        elif inside_m > _CLEAR_OF_LINE_M and not tick.departs:
            self._is_in_lane = True

    def _add_speed(self, tick: Tick) -> None:
        if abs(tick.wheel) > _STRAIGHT_STEERING:
            self._turned_s = max(self._turned_s, tick.time_s)
        if tick.time_s - self._turned_s > _SETTLING_S:
            target_mps = 0 if self._cruise.stopped else self._cruise.speed_mps
            self._straight_s += PHYSICS_STEP_S
            self._speed_error_mps_s += abs(tick.velocity_mps - target_mps) * PHYSICS_STEP_S

    def score(self) -> LapScore:
        error_mph = (
            self._speed_error_mps_s / self._straight_s / MPS_PER_MPH if self._straight_s else None
        )
        laps_s = itertools.pairwise(self._lap_ends_s)
        return LapScore(
            laps=self._along_m / self._lap_m,
            seconds=round(self._time_s, 2),
            lap_times_s=tuple(round(end - start, 2) for start, end in laps_s),
            departures=len(self._departures),
            largest_offset_m=self._largest_offset_m,
            mean_offset_m=self._offset_m_s / (self._time_s or 1),
            line_crossings=self._line_crossings if self._side else None,
            speed_error_mph=error_mph,
            departed_at=tuple(self._departures),
            problem=(self._problem or "the car got no further") if self.has_stalled else None,
        )
