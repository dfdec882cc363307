"""A video of a run, a recording, or a folder of frames from the course's script."""

import math
import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from autopilot.messages import say
from autopilot.model.policy import NetworkPolicy, within_lock
from autopilot.model.saliency import Saliency
from autopilot.models import Model
from autopilot.preprocessing.arrays import Pixels
from autopilot.preprocessing.errors import InputError
from autopilot.preprocessing.frames import FrameError, decode_frame, jpeg_size, opencv_on_one_thread
from autopilot.preprocessing.geometry.camera import Side
from autopilot.preprocessing.geometry.car import MPS_PER_MPH
from autopilot.preprocessing.outputs import (
    VIDEO,
    Output,
    check_output,
    outside_recordings,
    write_output,
)
from autopilot.preprocessing.recordings.driving_log import LOG_NAME
from autopilot.preprocessing.recordings.frame_names import ms_from_name
from autopilot.preprocessing.recordings.locate import RECORDINGS
from autopilot.preprocessing.recordings.manifest import Manifest
from autopilot.preprocessing.recordings.reader import read_recording
from autopilot.preprocessing.recordings.storage import Folder, Storage
from autopilot.preprocessing.transform import MAX_SIDE_PX
from autopilot.reports.h264 import video_writer
from autopilot.reports.overlay import annotate

_LONGEST_STEP_S = 1.0  # A longer wait is a pause between drives, and is cut short.
_UNTIMED_STEP_S = 1 / 15
_SHORTEST_OVERLAY_STEP_S = 0.025


@dataclass(frozen=True)
class _Overlaid:
    policy: NetworkPolicy
    saliency: Saliency | None


@dataclass(frozen=True)
class _Shot:
    name: str
    steering: float | None = None
    speed_mps: float | None = None


@opencv_on_one_thread()  # The encoder needs the other cores.
def write_lap_video(
    folder: Path, fps: float | None = None, model: Model | None = None, target: Path | None = None
) -> Output:
    """With a model, the steering, the path and that model's saliency are drawn on the frames."""
    overlaid = None
    if model:
        model.card.check_fits(Manifest(), "the overlay")
        say(f"Showing what {model.name} looks at.")
        overlaid = _Overlaid(model.policy, model.saliency())
    if not folder.exists() and (RECORDINGS / folder).exists():
        folder = RECORDINGS / folder
    storage, shots = _find_shots(folder)
    if target is None:
        named = folder if folder.name not in ("", "..") else Path(os.path.abspath(folder))
        ending = "-overlay.mp4" if overlaid else ".mp4"
        target = outside_recordings(named.with_name(named.name + ending))
    check_output(target, VIDEO, [folder])
    times_s = np.arange(len(shots)) / fps if fps else _real_times_s(shots)
    shown_s, broken = -math.inf, []
    mean_fps = fps or max(round(len(shots) / (times_s[-1] or 1)), 1)
    with write_output(target) as output, video_writer(output.scratch, mean_fps) as add:
        for shot, time_s in zip(shots, times_s, strict=True):
            if overlaid and not fps and time_s - shown_s < _SHORTEST_OVERLAY_STEP_S:
                continue
            try:
                frame = _read_frame(storage, shot.name)
                add(_annotated(frame, shot, overlaid) if overlaid else frame, time_s)
                shown_s = time_s
            except FrameError as error:
                broken.append(f"{shot.name} {error}")
        if shown_s < 0:
            raise InputError(f"{folder} has no usable frame: {broken[0]}.")
    if broken:
        say(f"Left out {len(broken)} frames: {broken[0]}.")
    return output


def _find_shots(folder: Path) -> tuple[Storage, list[_Shot]]:
    """Frames that lie loose in the folder all count, whether or not a log knows them."""
    if not folder.exists():
        raise InputError(
            f"There is no folder {folder}. `python drive.py model.h5 {folder}` records one."
        )
    loose = sorted(
        name
        for name in Folder(folder).names()
        if name.lower().endswith((".jpg", ".jpeg"))
        and "/" not in name
        and not name.startswith(("left_", "right_"))
    )
    if loose and not (folder / LOG_NAME).exists():
        return Folder(folder), [_Shot(name) for name in loose]
    recording = read_recording(folder)
    columns = recording.images[:, Side.CENTER], recording.steering, recording.speed_mps
    logged = {name: _Shot(name, *numbers) for name, *numbers in zip(*columns, strict=True)}
    if logged.keys() <= set(loose):
        return recording.storage, [logged.get(name, _Shot(name)) for name in loose]
    return recording.storage, list(logged.values())


def _real_times_s(shots: list[_Shot]) -> list[float]:
    steps_s = np.diff([ms_from_name(shot.name) or math.nan for shot in shots]) / 1000
    steps_s[~((steps_s >= 0) & (steps_s <= _LONGEST_STEP_S))] = _UNTIMED_STEP_S
    return [0.0, *steps_s.cumsum().tolist()]


def _read_frame(storage: Storage, name: str) -> Pixels:
    jpeg = storage.read(name)
    if max(jpeg_size(jpeg)) > MAX_SIDE_PX:
        raise FrameError(f"is over the limit of {MAX_SIDE_PX} pixels a side")
    return decode_frame(jpeg)


def _annotated(frame: Pixels, shot: _Shot, overlaid: _Overlaid) -> Pixels:
    if frame.shape[1::-1] != overlaid.policy.transform.frame_size:
        raise FrameError("is not the size that the model takes")
    steering = overlaid.policy.predict(frame).steering if shot.steering is None else shot.steering
    caption = "" if shot.speed_mps is None else f"{shot.speed_mps / MPS_PER_MPH:.1f} mph"
    saliency = overlaid.saliency(frame) if overlaid.saliency else None
    return annotate(frame, float(within_lock(steering)), caption, saliency)
