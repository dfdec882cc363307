"""One model's lap of one circuit, with all that it depended on, and the verdict in plain words."""

from collections.abc import Sequence
from dataclasses import dataclass

from autopilot.driving.pilot import manner
from autopilot.evaluation.conditions import CLEAR
from autopilot.evaluation.laps import LapDeparture


@dataclass(frozen=True)
class Lap:
    """How one model drove one circuit. docs/laps.md defines each field."""

    model: str
    circuit: str | int
    departures: int
    lap_s: float | None
    largest_offset_m: float
    mean_offset_m: float
    line_crossings: int | None
    departed_at: tuple[LapDeparture, ...]
    driven_m: float
    length_m: float
    problem: str | None
    speed_mph: float
    lane: str | None
    reverse: bool
    shadows: bool
    look: str
    delay_ms: float
    perturb: str
    seed: int
    frames_per_s: int
    preprocessing: str
    preprocessing_assumed: bool
    video: str | None = None

    @property
    def place(self) -> str:
        name = self.circuit.title() if isinstance(self.circuit, str) else f"Circuit {self.circuit}"
        return name + " in reverse" * self.reverse

    @property
    def outcome(self) -> str:
        """Such as "a clean lap in 2:07"."""
        left = ""
        if self.departed_at:
            times = {1: "once,", 2: "twice, first"}.get(
                self.departures, f"{self.departures} times, first"
            )
            first = self.departed_at[0]
            left = f"left the road {times} at {first.along_m:.0f} m, {first.where}"
        if self.lap_s is not None:
            return left or f"a clean lap in {minutes(self.lap_s)}"
        driven = f"{max(self.driven_m, 0):,.0f} m of {self.length_m:,.0f}"
        if self.problem:
            return f"stopped after {driven}, as {self.problem}" + f"; it {left}" * bool(left)
        return f"in the first {driven}, it {left or 'kept to the road'}"

    def describe(self) -> str:
        weather = "" if self.perturb == CLEAR else f", in {self.perturb}"
        crossed = ""
        if self.line_crossings is not None:
            times = {0: "never", 1: "once"}.get(self.line_crossings, f"{self.line_crossings} times")
            crossed = f"; {times} over the middle line"
        return f"{self.place}{weather}: {self.outcome}{crossed}."


def minutes(seconds: float) -> str:
    return "{}:{:02}".format(*divmod(round(seconds), 60))


def verdicts(laps: Sequence[Lap]) -> list[str]:
    """A line for each model."""
    lines: dict[str, list[str]] = {}
    for lap in laps:
        lines.setdefault(f"{lap.model} {manner(lap.speed_mph, lap.lane)}.", []).append(
            lap.describe()
        )
    return [" ".join([heading, *sentences]) for heading, sentences in lines.items()]
