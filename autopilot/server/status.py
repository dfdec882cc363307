"""The terminal's one live line."""

import shutil
import statistics
import threading
from typing import TextIO

from autopilot.preprocessing.geometry.car import MPS_PER_MPH
from autopilot.server.session import Session

STATE_ADVICE = {
    "waiting": "Waiting for the simulator: start it, pick a track and click Autonomous Mode.",
    "silent": "Connected, but no frames are coming: is the simulator in its menu?",
    "manual": "You are driving. Let go of W and S to hand the car back.",
}
_LOGGED_EVERY_S = 5.0


def describe(session: Session) -> str:
    if session.state in STATE_ADVICE:
        return STATE_ADVICE[session.state]
    first, last = session.recent[0], session.recent[-1]
    rate = (last.number - first.number) / max(last.time_s - first.time_s, 1e-3)
    reply_ms = 1000 * statistics.median(each.reply_s for each in session.recent)
    line = (
        f"{(last.telemetry.speed_mps or 0) / MPS_PER_MPH:4.1f} mph"
        f"  steering {last.command.steering:+.2f}  {rate:3.0f} frames/s  reply {reply_ms:.1f} ms"
    )
    return f"{line}  recorded {session.recorder.written}" if session.recorder else line


class StatusLine:
    """Writes on a thread of its own: selecting text in a Windows console blocks all output."""

    def __init__(self, stream: TextIO) -> None:
        self._stream, self._is_live = stream, stream.isatty()
        self._messages: list[str] = []
        self._line = self._shown = self._state = ""
        self._updated_s = 0.0
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._write_until_closed, daemon=True)
        self._thread.start()

    def say(self, message: str) -> None:
        self._messages.append(message)

    def update(self, session: Session) -> None:
        """A file or a pipe gets a line at each change of state, and a few while driving."""
        is_due = session.clock() - self._updated_s > _LOGGED_EVERY_S
        if self._is_live or is_due or session.state != self._state:
            self._line, self._state = describe(session), session.state
            self._updated_s = session.clock()

    def close(self) -> None:
        self._line = ""
        self._closing.set()
        self._thread.join()

    def _write_until_closed(self) -> None:
        closing = False
        while not closing:
            closing = self._closing.wait(0.05)
            line = self._line
            if line == self._shown and not self._messages:
                continue
            text = "".join(f"{self._messages.pop(0)}\n" for _ in range(len(self._messages)))
            if self._is_live:
                room = shutil.get_terminal_size().columns - 1
                text = f"\r{' ' * len(self._shown[:room])}\r{text}{line[:room]}"
            elif line and line != self._shown:
                text += f"{line}\n"
            self._shown = line
            print(text, end="", file=self._stream, flush=True)
