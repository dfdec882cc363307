"""Brings the cars to rest before the server goes: the simulator keeps its last command for ever."""

import math
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from autopilot.server.session import Session

_SETTLED_S, _LONGEST_WAIT_S, _RELEASING_S = 1.0, 15.0, 0.3
_SAME_SPEED_MPS = 0.05


class Shutdown:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._requests = 0
        self._began_s: float | None = None
        self._changed_s, self._ends_s = 0.0, math.inf
        self._speeds_mps: dict[str, float] = {}

    @property
    def is_requested(self) -> bool:
        return self._requests > 0

    def request(self, *_: object) -> None:
        """A second request does not wait for the cars."""
        self._requests += 1

    def is_complete(self) -> bool:
        """Takes the next step, if one is due. Ask several times a second."""
        if not self._requests:
            return False
        session, now_s = self._session, self._session.clock()
        speeds_mps = session.speeds_mps()
        if not speeds_mps:
            return True
        if self._began_s is None:
            self._began_s = self._changed_s = now_s
            session.say("Stopping the car. Ctrl-C again leaves it rolling.")
            session.stop_recording()
        session.cruise.stopped = True
        # A speed that no longer changes is that of a car at rest, or of one that does not obey.
        for car, speed_mps in speeds_mps.items():
            if abs(speed_mps - self._speeds_mps.get(car, math.inf)) > _SAME_SPEED_MPS:
                self._speeds_mps[car], self._changed_s = speed_mps, now_s
        is_impatient = self._requests > 1 or now_s - self._began_s > _LONGEST_WAIT_S
        if is_impatient or now_s - self._changed_s > _SETTLED_S:
            session.cruise.coasting = True  # A brake that was left on would end in reversing.
            self._ends_s = min(self._ends_s, now_s + _RELEASING_S)
        return now_s > self._ends_s

    @contextmanager
    def on_signals(self) -> Iterator[None]:
        """A KeyboardInterrupt could land inside Engine.IO, which swallows every exception."""
        names = ["SIGINT", "SIGTERM", "SIGBREAK"]
        if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
            names.append("SIGHUP")  # Ignoring it is how nohup keeps a server alive.
        if threading.current_thread() is not threading.main_thread():
            names = []  # Python gives signals to no other.
        numbers = [getattr(signal, name) for name in names if hasattr(signal, name)]
        earlier = [signal.signal(number, self.request) for number in numbers]
        try:
            yield
        finally:
            for number, handler in zip(numbers, earlier, strict=True):
                signal.signal(number, handler)
