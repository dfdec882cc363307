"""Decoded frames, kept up to a fixed amount of memory however long the recordings are."""

from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

from autopilot.preprocessing.arrays import Pixels

Key = TypeVar("Key", bound=Hashable)


class FramePool(Generic[Key]):
    """Draws are random, so evicting would gain nothing: once full, the rest is decoded anew."""

    def __init__(self, load: Callable[[Key], Pixels], capacity_bytes: int) -> None:
        self._load = load
        self._free_bytes = capacity_bytes
        self._frames: dict[Key, Pixels] = {}

    def __getitem__(self, key: Key) -> Pixels:
        frame = self._frames.get(key)
        if frame is None:
            frame = self._load(key)
            if frame.nbytes <= self._free_bytes:
                self._free_bytes -= frame.nbytes
                frame = self._frames[key] = frame.copy()  # A view would keep its whole parent.
        return frame
