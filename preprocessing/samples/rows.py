"""The rows of several recordings as one table, to draw rows, cameras and frames from."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from autopilot.preprocessing.arrays import Indices, Pixels
from autopilot.preprocessing.errors import InputError
from autopilot.preprocessing.geometry.camera import Side
from autopilot.preprocessing.inputs import Readings
from autopilot.preprocessing.recordings.recording import Recording
from autopilot.preprocessing.samples.pool import FramePool


class Rows:
    def __init__(
        self,
        recordings: Sequence[Recording],
        load: Callable[[Recording, int, Side], Pixels],
        pool_bytes: int,
        *,
        centre_only: bool = False,
    ) -> None:
        self._places = [(each, row) for each in recordings for row in range(len(each))]
        self.has_camera = np.concatenate([each.has_camera for each in recordings])
        self.usable = np.concatenate([each.usable for each in recordings])
        if not self.usable.any():
            raise InputError("There is nothing to learn from: the car only ever reverses.")
        self.has_camera[~self.usable] = False
        if centre_only:
            self.has_camera[:, [Side.LEFT, Side.RIGHT]] = False
        self._frames: FramePool[tuple[int, int]] = FramePool(
            lambda key: load(*self._places[key[0]], Side(key[1])), pool_bytes
        )
        self._grids: FramePool[int] = FramePool(
            lambda row: Recording.lidar_grid(*self._places[row]), capacity_bytes=200 * 2**20
        )

    def any_cameras(self, rows: Indices, rng: np.random.Generator) -> Indices:
        present = self.has_camera[rows]
        return np.asarray((rng.random(present.shape) * present).argmax(axis=1))

    def frames(self, rows: Indices, sides: Indices) -> list[Pixels]:
        return [self._frames[key] for key in zip(rows.tolist(), sides.tolist(), strict=True)]

    def readings(self, row: int) -> Readings:
        return replace(Recording.readings(*self._places[row]), lidar=lambda: self._grids[row])
