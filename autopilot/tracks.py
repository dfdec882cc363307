"""Opens the tracks that a user names, making `practice` on the spot."""

import os
import shutil
import tempfile
import weakref
from collections.abc import Iterable
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from autopilot.messages import say
from autopilot.preprocessing.arrays import Floats, Pixels
from autopilot.preprocessing.errors import InputError
from autopilot.preprocessing.geometry.camera import Side
from autopilot.preprocessing.geometry.car import MPS_PER_MPH
from autopilot.preprocessing.recordings.locate import RECORDINGS
from autopilot.preprocessing.recordings.reader import read_recording
from autopilot.preprocessing.recordings.recording import Recording

PRACTICE = "practice"
# Training and scoring get different circuits, and neither gets the one that --practice drives.
_FIRST_TRAINING_SEED, _FIRST_SCORING_SEED = 101, 201
_PRACTICE_LOOKS = "lake", "forest", "desert", "dusk"
_SKIPS_SHOWN = 5

AnyPath = str | os.PathLike[str]
AnyTrack = AnyPath | Recording
Tracks = AnyTrack | Iterable[AnyTrack]
Rows = slice | range | tuple[int | None, int | None] | None


class Track(Recording):
    """A recording. `len` counts its rows, and each column is an array with a value for each.

    Attributes:
        steering: From -1 to 1 of full lock, positive to the right.
        throttle, brake: From 0 to 1.
        speed_mph, speed_mps: The speed, in miles an hour and in metres a second.
        time_s: In seconds, from the frames' names.
        log_row: The row's place in the log, from which broken rows are left out.
    """

    @property
    def speed_mph(self) -> Floats:
        return self.speed_mps / MPS_PER_MPH

    def frame(self, row: int, side: Side | str = Side.CENTER, *, half_size: bool = False) -> Pixels:
        """A row's picture, as height x width x RGB bytes.

        Args:
            row: From 0.
            side: The camera: "center", "left" or "right".
        """
        camera = Side.__members__.get(side.upper()) if isinstance(side, str) else side
        if camera is None or not self.has_camera[row, camera]:
            raise InputError(f"Row {row} of {self.name} has no picture from the camera {side!r}.")
        return super().frame(row, camera, half_size=half_size)

    def __repr__(self) -> str:
        from autopilot.evaluation.summary import summarise

        return f"<Track {self.name}: {summarise(self).headline}>"

    def _repr_html_(self) -> str:
        from autopilot.reports.notebook import recording_html  # Late: plotting is slow to load.

        return recording_html(self)


def read(track: AnyPath, rows: Rows = None) -> Track:
    """Read a recording.

    Args:
        track: A name under recordings/, a folder, a zip or a log file. "practice" records four
            laps of generated circuits.
        rows: Only these of the log's rows, as in (0, 2500).
    """
    return open_track(track, rows, for_training=True)


def listed(tracks: Tracks) -> list[AnyTrack]:
    """One or several, each once."""
    if isinstance(tracks, str | os.PathLike | Recording):
        tracks = [tracks]
    if not (found := list(dict.fromkeys(tracks))):
        raise InputError("Name at least one track.")
    return found


def paths_of(tracks: Tracks) -> list[str]:
    return [each.name if isinstance(each, Recording) else str(each) for each in listed(tracks)]


def is_practice(track: AnyTrack) -> bool:
    return track == PRACTICE and not (Path(PRACTICE).exists() or (RECORDINGS / PRACTICE).exists())


def open_tracks(tracks: Tracks, *, for_training: bool = False) -> list[Track]:
    return [open_track(each, for_training=for_training) for each in listed(tracks)]


def open_track(track: AnyTrack, rows: Rows = None, *, for_training: bool = False) -> Track:
    wanted = _as_slice(rows)
    if isinstance(track, Recording):
        in_log = np.arange(track.log_row.max() + 1)[wanted]
        if not len(recording := track.take(np.isin(track.log_row, in_log))):
            raise InputError(f"{track.name} has no row in that range.")
        return _as_track(recording, track.name)
    if is_practice(track):
        recording = _practice_recording(wanted, for_training=for_training)
    else:
        recording = read_recording(os.fspath(track), wanted)
    _report_reading(opened := _as_track(recording, os.fspath(track)))
    return opened


def _as_slice(rows: object) -> slice:
    match rows:
        case None:
            return slice(None)
        case slice() | range():
            return slice(rows.start, rows.stop, rows.step)
        case (first, end):
            return slice(first, end)
    raise InputError(f"Give the rows as (first, end), as in (0, 2500), not as {rows!r}.")


def _as_track(recording: Recording, name: str) -> Track:
    values: dict[str, Any] = {
        each.name: getattr(recording, each.name) for each in fields(recording)
    }
    return replace(Track(**values), name=name)


def _practice_recording(rows: slice, *, for_training: bool) -> Recording:
    from autopilot.driving.pilot import Cruise  # Late: few calls need the practice track.
    from autopilot.simulating import record_laps
    from autopilot.worlds.circuits.circuit import open_circuit
    from autopilot.worlds.circuits.world import FRAMES_PER_S

    say("Recording practice laps, each on another circuit.")
    folder = Path(tempfile.mkdtemp(prefix="autopilot-"))
    try:
        seconds = 0.0
        first_seed = _FIRST_TRAINING_SEED if for_training else _FIRST_SCORING_SEED
        for seed, look in enumerate(_PRACTICE_LOOKS, start=first_seed):
            circuit = open_circuit(seed, look)
            seconds += record_laps(folder, circuit, Cruise(), recoveries=for_training).seconds
            if 0 <= (rows.start or 0) <= (rows.stop or -1) < seconds * FRAMES_PER_S:
                break  # The rows that were asked for are there.
        recording = read_recording(folder, rows)
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    weakref.finalize(recording.storage, shutil.rmtree, folder, ignore_errors=True)
    return recording


def _report_reading(recording: Recording) -> None:
    for finding in recording.findings:
        say(f"{recording.name}: {finding.what}")
    for what, skips in (
        ("rows", recording.skipped),
        ("side images", recording.skipped_side_images),
    ):
        if skips:
            say(f"{recording.name}: skipped {len(skips)} of its {what}.")
            for line, reason in skips[:_SKIPS_SHOWN]:
                say(f"  line {line}: {reason}")
            if len(skips) > _SKIPS_SHOWN:
                say("  `autopilot inspect --json` lists them all.")
