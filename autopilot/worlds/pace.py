"""When a world's frames come: as fast as they can be made, or by the clock on the wall."""

import time
from typing import Protocol


class Pace(Protocol):
    def start(self) -> None: ...

    def now_s(self) -> float: ...

    def await_frame(self) -> None: ...


class Lockstep:
    """The world waits for each command."""

    def __init__(self, rate_hz: float) -> None:
        self._rate_hz = rate_hz

    def start(self) -> None:
        self._frames = 0

    def now_s(self) -> float:
        return self._frames / self._rate_hz

    def await_frame(self) -> None:
        self._frames += 1


class RealTime:
    """The car moves on while a slow pilot thinks."""

    def __init__(self, rate_hz: float) -> None:
        self._rate_hz = rate_hz

    def start(self) -> None:
        self._started_s, self._due_s = time.perf_counter(), 0.0

    def now_s(self) -> float:
        return time.perf_counter() - self._started_s

    def await_frame(self) -> None:
        self._due_s = max(self._due_s + 1 / self._rate_hz, self.now_s())
        time.sleep(max(self._due_s - self.now_s(), 0))
