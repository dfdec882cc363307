"""View synthesis: frames from poses that were never driven, labelled by the driver's path."""

import math
from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from autopilot.preprocessing.arrays import Floats, Indices, Pixels
from autopilot.preprocessing.errors import InputError
from autopilot.preprocessing.geometry.camera import Camera, Side
from autopilot.preprocessing.geometry.warp import source_maps
from autopilot.preprocessing.recordings.recording import Recording
from autopilot.preprocessing.samples.augmentation import Viewpoints
from autopilot.preprocessing.samples.balancing import balanced_chances
from autopilot.preprocessing.samples.batch import Batch
from autopilot.preprocessing.samples.corridor import corridor
from autopilot.preprocessing.samples.paths import PathsAhead
from autopilot.preprocessing.samples.repaint import Repainter
from autopilot.preprocessing.samples.rows import Rows
from autopilot.preprocessing.samples.viewpoints import Ground, Situations, Spread
from autopilot.preprocessing.transform import Transform

_POOL_BYTES = 700 * 2**20  # Udacity's sample just fits, and all of training stays under 2 GB.


def _has_shortcut(transform: Transform, camera: Camera) -> bool:
    """Whether sampling a half-size frame near the network's size all but equals `shrink`.

    Otherwise views are made at the frame's own size, which is many times slower.
    """
    ratios = np.divide(transform.crop_size, transform.size)
    return (
        transform.resizes_first
        and transform.interpolation == "area"
        and bool((ratios >= 2).all())
        and transform.rows[1] <= camera.bonnet_row
    )


class SynthesisedViews:
    def __init__(
        self,
        recordings: Sequence[Recording],
        transform: Transform,
        settings: Viewpoints,
        balance: float,
        rng: np.random.Generator,
    ) -> None:
        self._transform, self._settings, self._rng = transform, settings, rng
        self._camera, self._car = recordings[0].camera, recordings[0].manifest.car
        self._is_quick = _has_shortcut(transform, self._camera)
        self.rows = Rows(
            recordings, self._load, _POOL_BYTES, rng, centre_only=not settings.side_cameras
        )
        each = [vars(PathsAhead.of(recording)) for recording in recordings]
        self._paths = paths = PathsAhead(
            **{k: np.concatenate([p[k] for p in each]) for k in each[0]}
        )
        if not paths.known.any():
            raise InputError(
                "There is nothing to learn from: the car never drives 8 m forward without a gap "
                "in the recording. Record at least one whole lap."
            )
        chances = balanced_chances(paths.steering, balance, paths.known)
        self._cumulative = chances.cumsum()
        self._cumulative_paintable = (chances * paths.curve_fits).cumsum()
        size = transform.crop_size
        if self._is_quick:  # One sample may stand for four of the frame's pixels, and no more.
            width, height = np.ceil(np.divide(size, transform.size) / 4) * transform.size
            size = int(width), int(height)
        self._rays = self._camera.rays(transform.rows, size)
        self._repaint = Repainter(size, rng)

    def batch(self, size: int) -> Batch:
        share = self._settings.repainted_share if self._cumulative_paintable[-1] else 0
        pairs = math.ceil(size * (1 - share) / 2)
        rows = self.rows.draw(pairs, self._cumulative)
        situations, feedforward = self._plain_situations(rows)
        ground, steering, marks = self._situate(rows, situations)
        sides = np.array(self.rows.draw_sides(rows))
        # The first of a pair comes from the camera further left, as the network sees the world.
        lens_right_m = np.array(self._camera.offsets_m)[sides] * situations.mirror.T
        sides = np.take_along_axis(sides, lens_right_m.argsort(axis=0), axis=0)
        parts = [
            (self._look(ground, rows, each)[0], steering, rows, marks, feedforward)
            for each in sides
        ]
        if (painted := size - 2 * pairs) > 0:
            rows = self.rows.draw(painted, self._cumulative_paintable)
            situations = self._draw(painted, self._settings.repainted)
            ground, steering, marks = self._situate(rows, situations)
            bare, sources = self._look(ground, rows, self.rows.draw_sides(rows)[0])
            images = self._repaint(bare, ground, ground.across_m(self._paths.curve[rows]), sources)
            parts.append((images, steering, rows, marks, np.zeros(painted)))
        images, steering, rows, marks, feedforward = map(np.concatenate, zip(*parts, strict=True))
        corridors = marks if self._settings.mark_corridor else None
        if not self._is_quick or images.shape[2:0:-1] != self._transform.size:
            images = np.stack(list(map(self._as_driving_sees, images, rows)))
        return Batch(images, steering, rows, pairs, corridors, feedforward.astype(np.float32))

    def _draw(self, count: int, spread: Spread) -> Situations:
        drawn = Situations.draw(count, spread, self._rng)
        return drawn if self._settings.mirror else replace(drawn, mirror=np.abs(drawn.mirror))

    def _plain_situations(self, rows: Indices) -> tuple[Situations, Floats]:
        """A situation for each row, and the part of its steering that gets no gain in bends."""
        settings, winding = self._settings, self._paths.winding[rows]
        drawn = self._draw(len(rows), settings.plain)
        yaw_gain = np.where(winding, settings.winding_yaw_gain, 1).astype(np.float32)
        bend = self._paths.steering[rows] * drawn.mirror[:, 0]
        return (
            replace(drawn, yaw_rad=drawn.yaw_rad * yaw_gain[:, None]),
            bend * winding * settings.winding_feedforward_share,
        )

    def _load(self, recording: Recording, row: int, side: Side) -> Pixels:
        if self._is_quick:
            return recording.frame(row, side, half_size=True)[: self._camera.bonnet_row // 2]
        return recording.frame(row, side)

    def _as_driving_sees(self, crop: Pixels, row: int) -> Pixels:
        """The bonnet moves with the car, so it is the centre camera's whatever the pose."""
        top, bottom = self._transform.rows
        if (bonnet := max(self._camera.bonnet_row, top)) < bottom:
            (centre,) = self.rows.frames(np.array([row]), np.array([Side.CENTER]))
            crop[bonnet - top :] = centre[bonnet:bottom]
        return self._transform.shrink_crop(crop)

    def _situate(self, rows: Indices, situations: Situations) -> tuple[Ground, Floats, Floats]:
        """Where each pixel lies, how to steer, and the corridor if it is wanted."""
        paths = self._paths
        ground = situations.ground(self._camera, self._rays)
        steering = situations.steering(self._car, paths.aim_right_m[rows], paths.aim_ahead_m[rows])
        if not self._settings.mark_corridor:
            return ground, steering, np.empty(0)
        curves = paths.curve[rows], paths.curve_fits[rows]
        return ground, steering, corridor(ground, self._rays.shape[2], *curves, self._transform)

    def _look(self, ground: Ground, rows: Indices, sides: Indices) -> tuple[Pixels, list[Pixels]]:
        sources = self.rows.frames(rows, sides)
        pixels = ground.pixels(self._camera, np.array(self._camera.offsets_m)[sides])
        maps = source_maps(self._camera, pixels, scale=0.5 if self._is_quick else 1)
        u, v = (each.reshape(-1, *self._rays.shape[1:]) for each in maps)
        views = [cv2.remap(*each, cv2.INTER_LINEAR) for each in zip(sources, u, v, strict=True)]
        return np.stack(views), sources
