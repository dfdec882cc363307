"""Commands on their way to the car."""

from collections import deque
from collections.abc import Iterator

from autopilot.driving.pilot import Command

_ROUNDING_S = 1e-9


class DelayLine:
    def __init__(self, delay_s: float) -> None:
        self._delay_s = delay_s
        self._waiting: deque[tuple[float, Command]] = deque()

    def send(self, now_s: float, command: Command) -> None:
        self._waiting.append((now_s + self._delay_s, command))

    def arrivals(self, until_s: float) -> Iterator[tuple[float, Command]]:
        """Takes out each command that has arrived by then, with the time at which it did."""
        while self._waiting and self._waiting[0][0] <= until_s + _ROUNDING_S:
            yield self._waiting.popleft()
