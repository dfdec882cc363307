"""Frames as they were recorded, shifted or flipped at most, labelled with the recorded steering."""

from collections.abc import Sequence
from functools import partial

import cv2
import numpy as np

from autopilot.preprocessing.arrays import Floats, Indices, Pixels
from autopilot.preprocessing.recordings.recording import Recording
from autopilot.preprocessing.samples.augmentation import Augmentation
from autopilot.preprocessing.samples.balancing import balanced_chances, draw_rows
from autopilot.preprocessing.samples.batch import Batch, Order
from autopilot.preprocessing.samples.rows import Rows
from autopilot.preprocessing.transform import Transform

_POOL_BYTES = 400 * 2**20  # The large networks need the room, and hardly notice the decoding.
_STEERING_PER_SHIFTED_PX = 0.002
_CORRECTION_SIGN = np.array([0, 1, -1])  # By Side: from the left camera, steer right.


class RecordedViews:
    def __init__(
        self,
        recordings: Sequence[Recording],
        transform: Transform,
        settings: Augmentation,
    ) -> None:
        self._transform, self._settings = transform, settings
        self.rows = Rows(
            recordings,
            lambda recording, row, side: transform.shrink(recording.frame(row, side)),
            _POOL_BYTES,
            centre_only=settings.side_correction is None,
        )
        self._steering = np.concatenate([each.labels for each in recordings])
        self._cumulative = balanced_chances(
            self._steering, settings.balance, self.rows.usable
        ).cumsum()
        self._waiting: Indices = np.empty((0, 2), int)

    def order(self, size: int, rng: np.random.Generator) -> Order:
        return partial(self._batch, *self._draw(size, rng), rng)

    def _batch(self, rows: Indices, sides: Indices, rng: np.random.Generator) -> Batch:
        settings, size = self._settings, len(rows)
        images = np.stack(self.rows.frames(rows, sides))
        steering = self._steering[rows] + _CORRECTION_SIGN[sides] * (settings.side_correction or 0)
        if any(settings.shift_px):
            shifts_px = rng.uniform(-1, 1, (size, 2)) * settings.shift_px
            images = np.stack([self._shift(*pair) for pair in zip(images, shifts_px, strict=True)])
            steering += shifts_px[:, 0] * _STEERING_PER_SHIFTED_PX
        if settings.flip:
            flipped = rng.random(size) < 0.5
            images[flipped] = images[flipped, :, ::-1]
            steering[flipped] *= -1
        return Batch(images, steering.clip(-1, 1), rows)

    def _draw(self, size: int, rng: np.random.Generator) -> tuple[Indices, Indices]:
        """Rows and cameras. Without balancing, every frame has its turn before any has another."""
        if self._settings.balance:
            rows = draw_rows(size, self._cumulative, rng)
            return rows, self.rows.any_cameras(rows, rng)
        while len(self._waiting) < size:
            shuffled = rng.permutation(np.argwhere(self.rows.has_camera))
            self._waiting = np.concatenate([self._waiting, shuffled])
        drawn, self._waiting = self._waiting[:size], self._waiting[size:]
        return drawn[:, 0], drawn[:, 1]

    def _shift(self, image: Pixels, frame_shift_px: Floats) -> Pixels:
        size = image.shape[1::-1]
        matrix = np.column_stack([np.eye(2), frame_shift_px * size / self._transform.crop_size])
        return cv2.warpAffine(image, matrix, size)
