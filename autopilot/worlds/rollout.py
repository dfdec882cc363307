"""The one loop in which anything drives any world. Scores, recorders and videos observe it."""

from collections.abc import Iterator
from typing import Generic, NamedTuple, Protocol, TypeVar

from autopilot.driving.pilot import Command, Telemetry

Truth = TypeVar("Truth", covariant=True)


class World(Protocol[Truth]):
    """It moves the car and shows its view. It neither drives nor keeps score."""

    def clock(self) -> float:
        """Seconds since `reset`."""

    def reset(self) -> None:
        """Put the car at the start."""

    def observe(self) -> Telemetry | None:
        """What the car reports now, or None once the run is over."""

    def step(self, command: Command) -> Truth:
        """Move on to the next frame, and return what really happened."""


class Controller(Protocol):
    """The pilot, a server's pilot, or an expert."""

    def drive(self, telemetry: Telemetry) -> Command: ...


class Step(NamedTuple, Generic[Truth]):
    time_s: float  # Of the telemetry.
    telemetry: Telemetry
    command: Command
    truth: Truth


def rollout(world: World[Truth], controller: Controller) -> Iterator[Step[Truth]]:
    """The next frame is made only when it is asked for, so the caller may move the car first."""
    world.reset()
    while (telemetry := world.observe()) is not None:
        time_s, command = world.clock(), controller.drive(telemetry)
        yield Step(time_s, telemetry, command, world.step(command))
