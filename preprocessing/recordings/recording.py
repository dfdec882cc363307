"""The one recording type: a column for each quantity, a row for each moment."""

import itertools
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Self

import numpy as np

from autopilot.preprocessing.arrays import Flags, Floats, Indices, Pixels
from autopilot.preprocessing.errors import InputError
from autopilot.preprocessing.frames import FrameError, decode_frame
from autopilot.preprocessing.geometry.camera import Camera, Side
from autopilot.preprocessing.geometry.car import MPS_PER_MPH
from autopilot.preprocessing.geometry.path import Route
from autopilot.preprocessing.inputs import Readings
from autopilot.preprocessing.real_car.lidar import birds_eye_grid, points_from_scan
from autopilot.preprocessing.recordings.driving_log import Skipped
from autopilot.preprocessing.recordings.findings import Finding
from autopilot.preprocessing.recordings.lane_kept import lane_kept
from autopilot.preprocessing.recordings.manifest import Manifest
from autopilot.preprocessing.recordings.storage import Storage

LONGEST_STEP_S = 0.5
STANDSTILL_MPS = 0.5 * MPS_PER_MPH


@dataclass(frozen=True, eq=False)
class Recording:
    name: str
    storage: Storage
    manifest: Manifest
    images: Indices  # rows x Side: names in the storage, empty where a camera is absent
    log_row: Indices  # Each row's position among the log's data rows.
    time_s: Floats
    steering: Floats  # As it was driven.
    throttle: Floats
    brake: Floats
    speed_mps: Floats
    lidar: Indices  # Names in the storage, empty where there is no scan.
    reversing: Flags
    on_path: Flags  # False where the rows do not lead from one to the next, as when shuffled.
    usable: Flags  # To learn from and to score. The path through the others still counts.
    expert_steering: Floats  # What an expert would have steered; NaN where there was none.
    true_pose: Floats  # rows x (east_m, north_m, yaw_rad); NaN where it must be dead-reckoned.
    skipped: tuple[Skipped, ...] = ()
    skipped_side_images: tuple[Skipped, ...] = ()
    findings: tuple[Finding, ...] = ()  # What reading did with a log that was not as recorded.

    def __len__(self) -> int:
        return len(self.time_s)

    def columns(self) -> dict[str, Floats]:
        values = {name: getattr(self, name) for name in self.__dataclass_fields__}
        return {name: each for name, each in values.items() if isinstance(each, np.ndarray)}

    def take(self, rows: Indices | Flags | slice) -> Self:
        """Only these rows. The path is cut wherever one is missing."""
        columns = {name: column[rows] for name, column in self.columns().items()}
        return replace(self, **columns)  # type: ignore[arg-type]

    def masked(self, usable: Flags) -> Self:
        """All of the rows and the whole path, with only these rows to be used."""
        return replace(self, usable=self.usable & usable)

    def jpeg(self, row: int, side: Side = Side.CENTER) -> bytes:
        return self.storage.read(self.images[row, side])

    def frame(self, row: int, side: Side = Side.CENTER, *, half_size: bool = False) -> Pixels:
        try:
            return decode_frame(self.jpeg(row, side), half_size=half_size)
        except FrameError as error:
            raise InputError(f"{self.name}: {self.images[row, side]} {error}.") from error

    def lidar_grid(self, row: int) -> Floats:
        name = self.lidar[row]
        return birds_eye_grid(
            points_from_scan(self.storage.read(name)) if name else np.empty((0, 3))
        )

    def readings(self, row: int) -> Readings:
        """The pedals are those of the row before, which is all that a pilot can know of them."""
        before = row if self.follows_gap[row] else row - 1
        lidar = partial(self.lidar_grid, row)
        return Readings(self.speed_mps[row], self.throttle[before], self.brake[before], lidar)

    @property
    def camera(self) -> Camera:
        if self.manifest.camera is None:
            raise InputError(f"{self.name} is from a real car, whose camera's geometry is unknown.")
        return self.manifest.camera

    @cached_property
    def has_camera(self) -> Flags:
        return np.asarray(self.images != "", dtype=bool)

    @cached_property
    def labels(self) -> Floats:
        """The steering to learn."""
        return np.where(np.isnan(self.expert_steering), self.steering, self.expert_steering)

    @cached_property
    def lane(self) -> str:
        return lane_kept(self)

    @cached_property
    def moving_forward(self) -> Flags:
        is_moving = (self.speed_mps > STANDSTILL_MPS) | ("speed" not in self.manifest.signals)
        return np.asarray(is_moving & ~self.reversing)

    @cached_property
    def follows_gap(self) -> Flags:
        step_s = np.diff(self.time_s, prepend=-np.inf)
        is_joined = self.on_path & np.roll(self.on_path, 1)
        return np.asarray((step_s < 0) | (step_s > LONGEST_STEP_S) | ~is_joined)

    @cached_property
    def stretches(self) -> list[range]:
        """Runs of rows with no gap in time and no reversing."""
        turns_round = np.diff(self.reversing, prepend=False)
        bounds = [*np.flatnonzero(self.follows_gap | turns_round).tolist(), len(self)]
        is_driven = self.on_path & ~self.reversing
        return [range(*pair) for pair in itertools.pairwise(bounds) if is_driven[pair[0]]]

    @cached_property
    def step_s(self) -> Floats:
        """The time from each row to the next, and 0 before a gap."""
        step_s = np.diff(self.time_s, prepend=self.time_s[:1])
        return np.append(np.where(self.follows_gap, 0, step_s)[1:], 0)

    @property
    def driving_s(self) -> float:
        return float(self.step_s[self.moving_forward & self.usable].sum())

    def route(self, stretch: range) -> Route:
        if not np.isnan(self.true_pose[stretch]).any():
            return Route.through(*self.true_pose[stretch].T)
        curvature_per_m = self.manifest.car.curvature_per_m(self.steering[stretch])
        return Route.dead_reckon(self.time_s[stretch], self.speed_mps[stretch], curvature_per_m)
