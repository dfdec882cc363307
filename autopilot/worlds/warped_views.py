"""A recording's frames, as they would look from beside the recorded car."""

from functools import cached_property

from autopilot.preprocessing.arrays import Floats, Pixels
from autopilot.preprocessing.geometry.camera import Side
from autopilot.preprocessing.geometry.warp import Warp
from autopilot.preprocessing.recordings.read_ahead import FrameReader
from autopilot.preprocessing.recordings.recording import Recording
from autopilot.worlds.views import BONNET_NEARNESS, Perturbation, View


class WarpedViews:
    def __init__(self, recording: Recording, perturb: Perturbation | None = None) -> None:
        self._recording, self._perturb = recording, perturb
        self._warp = Warp(recording.camera)
        self._frames = FrameReader(recording)
        self._travelled_m = (recording.step_s * recording.speed_mps).cumsum()
        self._time_s = recording.step_s.cumsum()

    def __call__(
        self, row: int, offset_m: float, yaw_rad: float, side: Side | None = None
    ) -> Pixels:
        """The frame from a pose, made from the nearest camera unless `side` names one."""
        if side is None:
            side = self._nearest_camera(row, self._warp.lens_offset_m(offset_m, yaw_rad))
        frame = centre = self._frames.get(row, Side.CENTER)
        if side is not Side.CENTER or offset_m or yaw_rad:
            frame = self._warp.view(self._frames.get(row, side), side, offset_m, yaw_rad, centre)
        if not self._perturb:
            return frame
        return self._perturb(View(frame, self._nearness, self._travelled_m[row], self._time_s[row]))

    @cached_property
    def _nearness(self) -> Floats:
        """A recording has no depth, so this is flat ground's."""
        camera = self._recording.camera
        nearness = camera.nearness(camera.rays())
        nearness[camera.bonnet_row :] = BONNET_NEARNESS
        return nearness

    def _nearest_camera(self, row: int, lens_m: float) -> Side:
        side = Side.RIGHT if lens_m > 0 else Side.LEFT
        is_nearer = lens_m / self._warp.camera.offsets_m[side] > 0.5
        return side if is_nearer and self._recording.has_camera[row, side] else Side.CENTER
