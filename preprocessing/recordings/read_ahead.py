"""Decodes a recording's frames on a second core, ahead of a reader that goes row by row."""

from concurrent.futures import Future, ThreadPoolExecutor

from autopilot.preprocessing.arrays import Pixels
from autopilot.preprocessing.geometry.camera import Side
from autopilot.preprocessing.recordings.recording import Recording

_ROWS_AHEAD = 6


class FrameReader:
    def __init__(self, recording: Recording) -> None:
        self._recording = recording
        self._worker = ThreadPoolExecutor(1)  # Its thread ends when the reader is dropped.
        self._row = -2
        self._frames: dict[Side, Pixels] = {}
        self._coming: dict[int, Future[dict[Side, Pixels]]] = {}

    def get(self, row: int, side: Side) -> Pixels:
        if row != self._row:
            self._move_to(row)
        if side not in self._frames:
            self._frames[side] = self._recording.frame(row, side)
        return self._frames[side]

    def _move_to(self, row: int) -> None:
        ready = self._coming.get(row)
        is_in_sequence = row == self._row + 1
        ahead = range(
            row + 1, min(row + _ROWS_AHEAD, len(self._recording)) if is_in_sequence else 0
        )
        self._coming = {
            each: self._coming.get(each) or self._worker.submit(self._decode, each)
            for each in ahead
        }
        self._row, self._frames = row, ready.result() if ready else {}

    def _decode(self, row: int) -> dict[Side, Pixels]:
        present = (side for side in Side if self._recording.has_camera[row, side])
        return {side: self._recording.frame(row, side) for side in present}
