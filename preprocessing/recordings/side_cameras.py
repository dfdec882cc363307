"""Checks the side cameras of an edited log. A mirrored left frame is a right one."""

from dataclasses import replace

import cv2
import numpy as np

from autopilot.preprocessing.geometry.camera import Side
from autopilot.preprocessing.geometry.warp import Warp
from autopilot.preprocessing.recordings.findings import Finding
from autopilot.preprocessing.recordings.recording import Recording

_ROWS_TRIED = 60
# In public recordings, exchanging the two always fits worse, and usually twice as badly.
_CLEARLY_BETTER, _MOST_SHARE_EXCHANGED = 0.8, 0.05


def without_exchanged_sides(recording: Recording) -> Recording:
    rows = np.flatnonzero(recording.has_camera.all(axis=1))
    if recording.manifest.camera is None or not len(rows):
        return recording
    warp = Warp(recording.camera)

    def is_exchanged(row: int) -> bool:
        centre, *sides = (recording.frame(row, side) for side in Side)
        as_listed, exchanged = (
            sum(
                cv2.norm(warp.view(frame, side, 0, 0, centre), centre, cv2.NORM_L1)
                for frame, side in zip(frames, (Side.LEFT, Side.RIGHT), strict=True)
            )
            for frames in (sides, sides[::-1])
        )
        return exchanged < _CLEARLY_BETTER * as_listed

    tried = np.random.default_rng(0).permutation(rows)[:_ROWS_TRIED]
    share = np.mean(list(map(is_exchanged, tried)))
    if share <= _MOST_SHARE_EXCHANGED:
        return recording
    images = recording.images.copy()
    images[:, [Side.LEFT, Side.RIGHT]] = ""
    finding = Finding(
        "exchanged-sides",
        f"Left and right are exchanged in about {share:.0%} of the rows, as mirroring leaves them, "
        "so only the centre camera is used.",
        "Use the log that the simulator wrote; training does its own mirroring.",
    )
    return replace(recording, images=images, findings=(*recording.findings, finding))
