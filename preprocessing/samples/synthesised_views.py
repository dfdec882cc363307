"""View synthesis: frames from poses that were never driven, labelled by the driver's path."""

from collections.abc import Sequence
from functools import partial

import cv2
import numpy as np

from autopilot.preprocessing.arrays import Floats, Indices, Pixels
from autopilot.preprocessing.errors import InputError
from autopilot.preprocessing.geometry.camera import Camera, Side
from autopilot.preprocessing.geometry.lanes import LANES
from autopilot.preprocessing.geometry.warp import source_maps
from autopilot.preprocessing.recordings.recording import Recording
from autopilot.preprocessing.samples.augmentation import Viewpoints
from autopilot.preprocessing.samples.balancing import balanced_chances, draw_rows
from autopilot.preprocessing.samples.batch import Batch, Order, Twins
from autopilot.preprocessing.samples.corridor import corridor
from autopilot.preprocessing.samples.paths import PathsAhead
from autopilot.preprocessing.samples.rows import Rows
from autopilot.preprocessing.samples.viewpoints import Ground, Poses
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
    ) -> None:
        self._transform, self._settings = transform, settings
        self._camera, self._car = recordings[0].camera.nose_up(), recordings[0].manifest.car
        self._is_quick = _has_shortcut(transform, self._camera)
        self.rows = Rows(recordings, self._load, _POOL_BYTES, centre_only=not settings.side_cameras)
        each = [vars(PathsAhead.of(recording)) for recording in recordings]
        self._paths = paths = PathsAhead(
            **{k: np.concatenate([p[k] for p in each]) for k in each[0]}
        )
        if not paths.known.any():
            raise InputError(
                "There is nothing to learn from: the car never drives 8 m forward without a gap "
                "in the recording. Record at least one whole lap."
            )
        self._line = np.concatenate([np.full(len(each), LANES[each.lane]) for each in recordings])
        self._cumulative = balanced_chances(paths.steering, balance, paths.known).cumsum()
        size = transform.crop_size
        if self._is_quick:  # One sample may stand for four of the frame's pixels, and no more.
            width, height = np.ceil(np.divide(size, transform.size) / 4) * transform.size
            size = int(width), int(height)
        self._rays = self._camera.rays(transform.rows, size)

    def order(self, size: int, rng: np.random.Generator) -> Order:
        return partial(self._batch, size, rng)

    def _batch(self, size: int, rng: np.random.Generator) -> Batch:
        paths, twins = self._paths, Twins.of(size)
        rows, sides, poses = self._draw(twins, rng)
        ground = poses.ground(self._camera, self._rays)
        images = self._look(ground, rows, sides)
        if not self._is_quick or images.shape[2:0:-1] != self._transform.size:
            images = np.stack(list(map(self._as_driving_sees, images, rows)))
        steering = poses.steering(self._car, paths.aim_right_m[rows], paths.aim_ahead_m[rows])
        road = poses.road_ahead(self._line[rows], paths.bends_per_m[rows]).values
        if not self._settings.mark_corridor:
            return Batch(images, steering, rows, road_ahead=road, twins=twins)
        curves = paths.curve[rows], paths.curve_fits[rows]
        marks = corridor(ground, self._rays.shape[2], *curves, self._transform)
        return Batch(images, steering, rows, marks, road, twins)

    def _draw(self, twins: Twins, rng: np.random.Generator) -> tuple[Indices, Indices, Poses]:
        """Each view's row, camera and pose."""
        views = np.arange(len(twins.other))
        pairs, is_second = np.divmod(views, 2)
        firsts = draw_rows(pairs[-1] + 1, self._cumulative, rng)
        # In a mirror, a driver who keeps right would keep left.
        may_mirror = self._settings.mirror & (self._line[firsts] == 0)
        is_mirrored = may_mirror & (rng.random(len(firsts)) < 0.5)
        has_camera = self.rows.has_camera
        nexts = firsts + self._paths.goes_on[firsts]
        nexts = np.where((has_camera[nexts] == has_camera[firsts]).all(axis=1), nexts, firsts)
        rows = np.where(is_second, nexts[pairs], firsts[pairs])
        sides = self.rows.any_cameras(rows, rng)
        lens_right_m = np.array(self._camera.offsets_m)[sides]
        has_sides = has_camera[rows].sum(axis=1) > 1
        poses = Poses.draw(lens_right_m, has_sides, is_mirrored[pairs], self._settings, rng)
        posed_as = views - is_second * twins.share_pose
        return rows, sides[posed_as], poses.take(posed_as)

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

    def _look(self, ground: Ground, rows: Indices, sides: Indices) -> Pixels:
        sources = self.rows.frames(rows, sides)
        pixels = ground.pixels(self._camera, np.array(self._camera.offsets_m)[sides])
        maps = source_maps(self._camera, pixels, scale=0.5 if self._is_quick else 1)
        u, v = (each.reshape(-1, *self._rays.shape[1:]) for each in maps)
        views = zip(sources, *_streaked_alike(u, v), strict=True)
        return np.stack([cv2.remap(*each, cv2.INTER_LINEAR) for each in views])


def _streaked_alike(u: Floats, v: Floats) -> tuple[Floats, Floats]:
    """Where a view runs off its frame, the last pixel repeats. On one side only, those streaks
    would tell a network which way it was moved, so the other side gets as many."""
    width = u.shape[-1]
    repeats = (u[..., 1:] == u[..., :-1]).sum(axis=-1, keepdims=True).clip(max=width // 2 - 1)
    columns = np.arange(width).clip(repeats, width - 1 - repeats)
    places = columns + width * np.arange(repeats.size).reshape(repeats.shape)
    return u.take(places), v.take(places)
