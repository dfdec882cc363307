"""What is happening on the server: the state that the terminal and the dashboard show."""

import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from autopilot.driving.pilot import Clock, Command, Cruise, Telemetry
from autopilot.driving.recorder import Recorder
from autopilot.preprocessing.errors import InputError

_SILENT_AFTER_S = 1.0
_MOST_WARNINGS = 50


@dataclass(frozen=True, eq=False)
class Exchange:
    number: int
    time_s: float
    telemetry: Telemetry
    command: Command
    reply_s: float


class Session:
    """It follows one car until that falls silent, since a recording of two would be of neither."""

    def __init__(
        self, cruise: Cruise, say: Callable[[str], None], clock: Clock = time.perf_counter
    ) -> None:
        self.cruise, self.say, self.clock = cruise, say, clock
        self.connections = 0
        self.recent: deque[Exchange] = deque(maxlen=32)
        self.recorder: Recorder | None = None
        self.folder: Path | None = None  # Stopping and starting again adds to the same one.
        self.frames_recorded = 0
        self._closing: list[threading.Thread] = []
        self._followed: str | None = None
        self._heard_s = -float("inf")
        self._manual = False
        self._warnings: set[str] = set()
        self._driven: dict[str, tuple[float, float]] = {}  # Each car's speed, and when.

    @property
    def state(self) -> str:
        if not self.connections:
            return "waiting"
        if self.clock() - self._heard_s > _SILENT_AFTER_S:
            return "silent"
        return "manual" if self._manual else "driving"

    def speeds_mps(self) -> dict[str, float]:
        """Of every car that we are driving now."""
        since_s = self.clock() - _SILENT_AFTER_S
        return {car: speed for car, (speed, time_s) in self._driven.items() if time_s > since_s}

    def warn_once(self, message: str) -> None:
        if message not in self._warnings and len(self._warnings) < _MOST_WARNINGS:
            self._warnings.add(message)
            self.say(message)

    def connected(self) -> None:
        self.connections += 1

    def disconnected(self, car: str) -> None:
        self.connections -= 1
        self._driven.pop(car, None)
        if car == self._followed:
            self._followed = None

    def heard_manual(self, car: str) -> None:
        if self._follows(car):
            self._manual = True

    def answered(self, car: str, telemetry: Telemetry, command: Command, reply_s: float) -> None:
        self._driven[car] = telemetry.speed_mps or 0.0, self.clock()
        if command.problem:
            self.warn_once(f"Slowing down: {command.problem}.")
        if not self._follows(car):
            return
        self._manual = False
        number = self.recent[-1].number + 1 if self.recent else 1
        self.recent.append(Exchange(number, self._heard_s, telemetry, command, reply_s))
        if self.recorder:
            self.recorder.observe(telemetry, command)

    def _follows(self, car: str) -> bool:
        now_s = self.clock()
        if self._followed in (None, car) or now_s - self._heard_s > _SILENT_AFTER_S:
            self._followed, self._heard_s = car, now_s
        return self._followed == car

    def start_recording(self, folder: Path) -> None:
        if self.recorder:
            return
        if any(thread.is_alive() for thread in self._closing):
            raise InputError("The last recording is still being written; try again in a moment.")
        self.recorder, self.folder = Recorder(folder, self.say), folder

    def stop_recording(self) -> None:
        """Closing waits for the disk, so it is done beside the driving."""
        if recorder := self.recorder:
            self.recorder = None
            self._closing = [threading.Thread(target=self._close, args=(recorder,))]
            self._closing[0].start()

    def finish_recording(self) -> None:
        self.stop_recording()
        for thread in self._closing:
            thread.join()

    def _close(self, recorder: Recorder) -> None:
        self.say(recorder.close())
        self.frames_recorded += recorder.written
