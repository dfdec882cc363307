"""The one pipeline from recordings to batches. Recipes differ only in its settings."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from preprocessing.arrays import Floats, Indices, Pixels
from preprocessing.errors import InputError
from preprocessing.geometry.camera import Side
from preprocessing.geometry.warp import source_maps
from preprocessing.recordings.recording import Recording
from preprocessing.samples.augmentation import Augmentation, Views
from preprocessing.samples.balancing import balanced_chances
from preprocessing.samples.effects import EFFECTS
from preprocessing.samples.paths import PathsAhead
from preprocessing.samples.pool import FramePool
from preprocessing.samples.repaint import Repainter
from preprocessing.samples.viewpoints import Ground, Situations
from preprocessing.transform import Transform

_STEERING_PER_SHIFTED_PX = 0.002
_CORRECTION_SIGN = np.array([0, 1, -1])  # By Side: from the left camera, steer right.


@dataclass(frozen=True)
class Batch:
    images: Pixels  # Augmented and at the network's size, but not yet through Transform.finish.
    steering: Floats
    twins: int = 0  # Images i and twins + i show one pose, warped from different cameras.


class Sampler:
    def __init__(
        self,
        recordings: Sequence[Recording],
        transform: Transform,
        augmentation: Augmentation,
        rng: np.random.Generator,
    ) -> None:
        self._transform, self._augmentation, self._rng = transform, augmentation, rng
        self._camera, self._car = recordings[0].manifest.camera, recordings[0].manifest.car
        self._rows = [(recording, row) for recording in recordings for row in range(len(recording))]
        self._has_camera = np.concatenate([each.has_camera for each in recordings])
        self._pool: FramePool[tuple[int, int]] = FramePool(self._load)
        if augmentation.views:
            paths = [vars(PathsAhead.of(each)) for each in recordings]
            self._paths = PathsAhead(**{k: np.concatenate([p[k] for p in paths]) for k in paths[0]})
            self._rays = self._camera.rays(transform.rows, transform.size)
            self._repaint = Repainter(transform.size, rng)
            usable = self._paths.known
            aims = self._paths.aim_right_m, self._paths.aim_ahead_m
            self.labels = self._car.steering_toward(*aims).mean(axis=1)
        else:
            usable = np.ones(len(self._rows), bool)
            self.labels = np.concatenate([each.steering for each in recordings])
        if not usable.any():
            raise InputError(
                "There is nothing to learn from: the car never drives 8 m forward without a gap "
                "in the recording. Record at least one whole lap."
            )
        if not augmentation.views and augmentation.side_correction is None:
            self._has_camera[:, [Side.LEFT, Side.RIGHT]] = False
        self.chances = np.zeros(len(usable))
        self.chances[usable] = balanced_chances(self.labels[usable], augmentation.balance)
        self.frame_count = int(self._has_camera[usable].sum())
        self._cumulative = np.cumsum(self.chances)
        if augmentation.views:
            self._cumulative_paintable = np.cumsum(self.chances * self._paths.curve_fits)

    def batches(self, size: int) -> Iterator[Batch]:
        """Endless batches."""
        views = self._augmentation.views
        draws = self._draws(size)
        while True:
            batch = self._viewed(size, views) if views else self._recorded(*next(draws))
            images = batch.images
            for name in self._augmentation.effects:
                images = EFFECTS[name](images, self._rng)
            yield replace(batch, images=images, steering=batch.steering.astype(np.float32))

    def _load(self, key: tuple[int, int]) -> Pixels:
        recording, row = self._rows[key[0]]
        if self._augmentation.views:
            frame = recording.frame(row, Side(key[1]), half_size=True)
            return frame[: self._camera.bonnet_row // 2]
        return self._transform.shrink(recording.frame(row, Side(key[1])))

    def _frames(self, rows: Indices, sides: Indices) -> list[Pixels]:
        return [self._pool[key] for key in zip(rows.tolist(), sides.tolist(), strict=True)]

    def _draw_rows(self, count: int, cumulative: Floats) -> Indices:
        drawn = self._rng.random(count) * cumulative[-1]
        return np.asarray(np.searchsorted(cumulative, drawn, side="right"))

    def _draw_sides(self, rows: Indices) -> tuple[Indices, Indices]:
        """Two cameras for each row, which differ wherever the row has two."""
        present = self._has_camera[rows]
        order = np.argsort(-self._rng.random(present.shape) * present, axis=1)
        return order[:, 0], np.where(present.sum(axis=1) > 1, order[:, 1], order[:, 0])

    def _draws(self, size: int) -> Iterator[tuple[Indices, Indices]]:
        """Rows and cameras. Without balancing, every frame has its turn before any has another."""
        queue = np.empty((0, 2), int)
        while True:
            if self._augmentation.balance:
                rows = self._draw_rows(size, self._cumulative)
                yield rows, self._draw_sides(rows)[0]
                continue
            while len(queue) < size:
                queue = np.concatenate(
                    [queue, self._rng.permutation(np.argwhere(self._has_camera))]
                )
            yield queue[:size, 0], queue[:size, 1]
            queue = queue[size:]

    def _recorded(self, rows: Indices, sides: Indices) -> Batch:
        settings = self._augmentation
        images = np.stack(self._frames(rows, sides))
        steering = self.labels[rows] + _CORRECTION_SIGN[sides] * (settings.side_correction or 0)
        if any(settings.shift_px):
            shifts_px = self._rng.uniform(-1, 1, (len(rows), 2)) * settings.shift_px
            images = np.stack([self._shift(*pair) for pair in zip(images, shifts_px, strict=True)])
            steering += shifts_px[:, 0] * _STEERING_PER_SHIFTED_PX
        if settings.flip:
            flipped = self._rng.random(len(rows)) < 0.5
            images[flipped] = images[flipped, :, ::-1]
            steering[flipped] *= -1
        return Batch(images, steering.clip(-1, 1))

    def _shift(self, image: Pixels, frame_shift_px: Floats) -> Pixels:
        transform = self._transform
        crop_size = transform.frame_size[0], transform.rows[1] - transform.rows[0]
        matrix = np.column_stack([np.eye(2), frame_shift_px * transform.size / crop_size])
        return cv2.warpAffine(image, matrix, transform.size)

    def _viewed(self, size: int, views: Views) -> Batch:
        share = views.repainted_share if self._cumulative_paintable[-1] else 0
        twins = round(size * (1 - share) / 2)
        rows = self._draw_rows(twins, self._cumulative)
        ground, steering = self._imagine(rows, Situations.draw(twins, views.plain, self._rng))
        images = [self._look(ground, rows, sides)[0] for sides in self._draw_sides(rows)]
        labels = [steering, steering]
        if painted := size - 2 * twins:
            rows = self._draw_rows(painted, self._cumulative_paintable)
            situations = Situations.draw(painted, views.repainted, self._rng)
            ground, steering = self._imagine(rows, situations)
            bare, sources = self._look(ground, rows, self._draw_sides(rows)[0])
            across_m = ground.across_m(self._paths.curve[rows])
            images.append(self._repaint(bare, ground, across_m, sources))
            labels.append(steering)
        return Batch(np.concatenate(images), np.concatenate(labels), twins)

    def _imagine(self, rows: Indices, situations: Situations) -> tuple[Ground, Floats]:
        aims = self._paths.aim_right_m[rows], self._paths.aim_ahead_m[rows]
        return situations.ground(self._camera, self._rays), situations.steering(self._car, *aims)

    def _look(self, ground: Ground, rows: Indices, sides: Indices) -> tuple[Pixels, list[Pixels]]:
        sources = self._frames(rows, sides)
        pixels = ground.pixels(self._camera, np.array(self._camera.offsets_m)[sides])
        maps = source_maps(self._camera, pixels, scale=0.5)
        u, v = (each.reshape(-1, *self._rays.shape[1:]) for each in maps)
        views = [cv2.remap(*each, cv2.INTER_LINEAR) for each in zip(sources, u, v, strict=True)]
        return np.stack(views), sources
