"""Records a drive on a thread of its own, so that no disk can delay a reply."""

import threading
import time
from collections import deque
from collections.abc import Callable
from datetime import datetime
from pathlib import Path

from autopilot.driving.pilot import Clock, Command, Telemetry
from autopilot.preprocessing.outputs import outside_recordings
from autopilot.preprocessing.recordings.locate import RECORDINGS
from autopilot.preprocessing.recordings.log_numbers import Controls
from autopilot.preprocessing.recordings.manifest import Manifest
from autopilot.preprocessing.recordings.writer import RecordingWriter

QUEUE_BYTES = 64 * 2**20  # Over 4,000 frames: two minutes of a stalled disk.
_WRITE_EVERY_S = 0.005


def new_run_folder() -> Path:
    name = datetime.now().astimezone().strftime("run-%Y-%m-%d-%H%M%S")
    return outside_recordings(RECORDINGS) / name


class Recorder:
    def __init__(
        self,
        folder: Path,
        warn: Callable[[str], None],
        clock: Clock = time.time,
        queue_bytes: int = QUEUE_BYTES,
    ) -> None:
        self.folder = folder
        self._writer = RecordingWriter(folder, Manifest(driver="model"))
        self._warn, self._clock, self._queue_bytes = warn, clock, queue_bytes
        self._queue: deque[tuple[int, bytes, Controls]] = deque()
        self._last_jpeg = b""
        # Each counter belongs to one thread, so none needs a lock.
        self._bytes_in = self._overflowed = 0
        self._bytes_out = self._failed = self.written = 0
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._write_until_closed, name="recorder")
        self._thread.start()

    @property
    def dropped(self) -> int:
        return self._overflowed + self._failed

    def observe(self, telemetry: Telemetry, command: Command) -> None:
        jpeg = telemetry.jpeg
        if telemetry.frame is None or telemetry.speed_mps is None or jpeg == self._last_jpeg:
            return
        self._last_jpeg = jpeg
        if self._bytes_in - self._bytes_out + len(jpeg) > self._queue_bytes:
            if not self._overflowed:
                self._warn("The disk cannot keep up: frames are being dropped from the recording.")
            self._overflowed += 1
            return
        controls = command.logged_at(telemetry.speed_mps)
        self._bytes_in += len(jpeg)
        self._queue.append((int(self._clock() * 1000), jpeg, controls))

    def close(self) -> str:
        """Write what is still queued, and say what was recorded."""
        self._closing.set()
        self._thread.join()
        self._writer.close()
        lost = f"; {self.dropped} were dropped" if self.dropped else ""
        return f"Recorded {self.written} frames in {self.folder}{lost}."

    def _write_until_closed(self) -> None:
        closing = False
        while not closing:
            closing = self._closing.wait(_WRITE_EVERY_S)
            while self._queue:
                time_ms, jpeg, controls = self._queue.popleft()
                try:
                    self._writer.write(time_ms, [jpeg], controls)
                    self.written += 1
                except OSError as error:
                    if not self._failed:
                        cause = error.strerror or error
                        self._warn(f"Frames are being dropped from the recording: {cause}.")
                    self._failed += 1
                self._bytes_out += len(jpeg)
