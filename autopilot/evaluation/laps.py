"""Drives laps of a circuit, and keeps their score."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass

from autopilot.driving.pilot import Cruise
from autopilot.preprocessing.geometry.car import MPS_PER_MPH, PHYSICS_STEP_S
from autopilot.worlds.practice.world import PracticeWorld, Stride, Tick
from autopilot.worlds.rollout import Controller, Step, rollout

_GIVE_UP_AFTER_S = 20.0
# The speed error counts once the car has got going, and has been out of a bend for a while.
_STRAIGHT_STEERING, _STARTING_S, _SETTLING_S = 0.1, 2.5, 1.25


@dataclass(frozen=True)
class LapScore:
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


def drive_laps(
    world: PracticeWorld,
    controller: Controller,
    cruise: Cruise,
    observe: Callable[[Step[Stride]], None] | None = None,
    keep_going: Callable[[], bool] = lambda: True,
) -> LapScore:
    """Until the world's laps are done, or the car has stopped getting anywhere."""
    tally = _Tally(world.circuit.length_m)
    for step in rollout(world, controller):
        for tick in step.truth.ticks:
            tally.add(tick, 0 if cruise.stopped else cruise.speed_mps)
        if observe:
            observe(step)
        if tally.has_stalled or not keep_going():
            break
    return tally.score()


class _Tally:
    def __init__(self, lap_m: float) -> None:
        self._lap_m, self._lap_ends_s = lap_m, [0.0]
        self._time_s = self._along_m = 0.0
        self._departures = 0
        self._furthest_m = self._progressed_s = self._largest_offset_m = 0.0
        self._turned_s, self._speed_error_mps_s, self._straight_s = _STARTING_S, 0.0, 0.0

    @property
    def has_stalled(self) -> bool:
        return self._time_s - self._progressed_s > _GIVE_UP_AFTER_S

    def add(self, tick: Tick, target_mps: float) -> None:
        self._time_s, self._along_m = tick.time_s, tick.along_m
        self._largest_offset_m = max(self._largest_offset_m, abs(tick.right_m))
        self._departures += tick.departs
        if tick.along_m > self._furthest_m or not target_mps:
            self._furthest_m, self._progressed_s = tick.along_m, tick.time_s
        if tick.along_m >= len(self._lap_ends_s) * self._lap_m:
            self._lap_ends_s.append(tick.time_s)
        if abs(tick.wheel) > _STRAIGHT_STEERING:
            self._turned_s = max(self._turned_s, tick.time_s)
        if tick.time_s - self._turned_s > _SETTLING_S:
            self._straight_s += PHYSICS_STEP_S
            self._speed_error_mps_s += abs(tick.velocity_mps - target_mps) * PHYSICS_STEP_S

    def score(self) -> LapScore:
        error_mph = (
            self._speed_error_mps_s / self._straight_s / MPS_PER_MPH if self._straight_s else None
        )
        return LapScore(
            laps=self._along_m / self._lap_m,
            seconds=self._time_s,
            lap_times_s=tuple(end - start for start, end in itertools.pairwise(self._lap_ends_s)),
            departures=self._departures,
            largest_offset_m=self._largest_offset_m,
            speed_error_mph=error_mph,
        )
