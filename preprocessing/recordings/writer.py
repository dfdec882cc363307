"""Writes a recording row by row, so that whatever was written can be read after any crash."""

import itertools
import math
import os
from collections.abc import Sequence
from pathlib import Path

from autopilot.preprocessing.errors import InputError
from autopilot.preprocessing.files import atomic_write
from autopilot.preprocessing.geometry.camera import Side
from autopilot.preprocessing.recordings.driving_log import LOG_NAME
from autopilot.preprocessing.recordings.frame_names import ms_from_name, stamp_from_ms
from autopilot.preprocessing.recordings.log_numbers import Controls
from autopilot.preprocessing.recordings.manifest import MANIFEST_NAME, Manifest
from autopilot.preprocessing.recordings.storage import Folder

PAUSE_MS = 1000  # Long enough that no path is drawn across it.


class RecordingWriter:
    """Adds to a folder, and never replaces or deletes what is in it."""

    def __init__(self, folder: Path, manifest: Manifest) -> None:
        self.folder = folder
        if folder.is_file():
            raise InputError(f"{folder} is a file; name a folder to record into.")
        if (folder / MANIFEST_NAME).exists():
            path = folder / MANIFEST_NAME
            found = Manifest.from_json(path.read_bytes(), str(path))
            if found != manifest:
                raise InputError(f"{folder} was recorded by another driver; name another folder.")
        else:
            if any(map(_belongs_to_a_recording, Folder(folder).names())):
                raise InputError(f"{folder} holds a person's recording; name another folder.")
            with atomic_write(folder / MANIFEST_NAME) as scratch:
                scratch.write_text(manifest.to_json(), encoding="utf-8")
        self._log = (folder / LOG_NAME).open("ab+", buffering=0)
        self._log.seek(max(self._log.seek(0, os.SEEK_END) - 300, 0))
        tail = self._log.read().decode(errors="replace")
        self._line_is_open = bool(tail) and not tail.endswith("\n")
        self._last_ms = ms_from_name(tail.strip().rpartition("\n")[2]) or 0
        self._clock_ms, self._shift_ms = math.inf, 0

    def write(self, time_ms: int, jpegs: Sequence[bytes], controls: Controls) -> None:
        """One frame is named as the course's script does it, three as the simulator does."""
        patterns = ["{}.jpg"]
        if len(jpegs) > 1:
            (self.folder / "IMG").mkdir(exist_ok=True)
            patterns = [f"IMG/{side.name.lower()}_{{}}.jpg" for side in Side]
        if time_ms < self._clock_ms:  # A new run, or a clock set back: carry on after a pause.
            self._shift_ms = max(self._last_ms + PAUSE_MS - time_ms, 0)
        self._clock_ms = time_ms
        for free_ms in itertools.count(max(time_ms + self._shift_ms, self._last_ms + 1)):
            self._last_ms = free_ms
            names = [pattern.format(stamp_from_ms(free_ms)) for pattern in patterns]
            try:
                for name, jpeg in zip(names, jpegs, strict=True):
                    self._create(name, jpeg)
            except FileExistsError:
                continue
            break
        cells = [*names, *[""] * (len(Side) - len(names)), *(f"{value:.7g}" for value in controls)]
        # The mark spoils a row that was cut short, which could otherwise pass for a whole one.
        line = (b"?\n" if self._line_is_open else b"") + ",".join(cells).encode() + b"\n"
        written = self._log.write(line)
        self._line_is_open = written < len(line)
        if self._line_is_open:
            raise OSError("the disk is full")

    def _create(self, name: str, content: bytes) -> None:
        # Each further system call would take Python's lock from a reply, so there is no buffer.
        path = os.path.join(self.folder, name)
        file = open(path, "xb", buffering=0)  # noqa: SIM115
        try:
            with file:
                while content:
                    content = content[file.write(content) :]
        except OSError as error:
            os.unlink(path)
            raise OSError(error.errno, error.strerror, str(self.folder)) from error

    def close(self) -> None:
        self._log.close()


def _belongs_to_a_recording(name: str) -> bool:
    file_name = name.rpartition("/")[2].lower()
    return file_name == LOG_NAME or file_name.startswith("center_")
