"""Reads a track into a Recording, counting what had to be left out. It never writes."""

import itertools
from dataclasses import replace
from pathlib import Path

import numpy as np

from autopilot.preprocessing.errors import InputError, try_each
from autopilot.preprocessing.frames import FrameError, check_frame
from autopilot.preprocessing.geometry.camera import Side
from autopilot.preprocessing.geometry.car import MPS_PER_MPH
from autopilot.preprocessing.recordings.copies import without_copies
from autopilot.preprocessing.recordings.driving_log import LogRow, Skipped
from autopilot.preprocessing.recordings.findings import Finding
from autopilot.preprocessing.recordings.frame_names import is_as_recorded
from autopilot.preprocessing.recordings.joining import joined
from autopilot.preprocessing.recordings.locate import Location
from autopilot.preprocessing.recordings.logs import Log, left_out, read_logs
from autopilot.preprocessing.recordings.ordering import in_driving_order
from autopilot.preprocessing.recordings.recording import Recording
from autopilot.preprocessing.recordings.reversing import with_reversing_found
from autopilot.preprocessing.recordings.side_cameras import without_exchanged_sides

_REVERSE_GEAR = "2"


def read_recording(track: str | Path, rows: slice = slice(None)) -> Recording:
    """Read a track, or only a range of its data rows, which count on from one log to the next."""
    logs, findings = read_logs(track)
    *firsts, total = itertools.accumulate(map(len, logs), initial=0)
    wanted = range(total)[rows]
    in_range = [log.within(wanted, first) for log, first in zip(logs, firsts, strict=True)]
    read, failures = try_each(
        lambda log: (log.location, _read_rows(str(track), log, names_log=len(logs) > 1)),
        filter(len, in_range),
    )
    if failures and not read:
        raise failures[0]
    if not read:
        raise InputError(f"{track} has {total} rows, and none of them is in that range.")
    findings += map(left_out, failures)
    if len(read) > 1:
        used = ", ".join(f"{location} ({len(part):,} rows)" for location, part in read)
        what = f"Several logs are read as one: {used}."
        findings.append(Finding("several-logs", what, "To use only one, name it."))
    recording = joined([part for _, part in read])
    return replace(recording, findings=(*findings, *recording.findings))


def _read_rows(name: str, log: Log, *, names_log: bool) -> Recording:
    location = log.location
    originals = without_copies(log.rows, str(location))
    kept, skipped, skipped_sides = _with_usable_images(log, originals)
    if not kept:
        raise InputError(
            f"{location} has no usable row: all {len(skipped)} were skipped, "
            f"as on line {skipped[0].line}: {skipped[0].reason}."
        )
    findings = []
    if copies := len(log.rows) - len(originals):
        what = (
            f"Copies: {copies:,} rows repeat another row's moment, mirrored or otherwise, and are "
            "left out. The rest are used as recorded."
        )
        findings.append(Finding("copies", what, "Training does its own mirroring."))
    where = f" (in {location.log})" if names_log else ""
    steering, throttle, brake, speed_mph = np.array([row.controls for row in kept]).T
    recording = Recording(
        name=name,
        storage=location.storage,
        manifest=log.manifest,
        images=np.array([row.paths for row in kept], dtype=object),
        log_row=np.array([row.position for row in kept]),
        time_s=np.array([row.time_ms or np.nan for row in kept]) / 1000,
        steering=steering,
        throttle=throttle,
        brake=brake,
        speed_mps=speed_mph * MPS_PER_MPH,
        lidar=np.array([row.lidar and location.find(row.lidar) for row in kept], dtype=object),
        reversing=np.array([row.gear == _REVERSE_GEAR for row in kept]),
        on_path=np.ones(len(kept), bool),
        usable=np.ones(len(kept), bool),
        expert_steering=np.full(len(kept), np.nan),
        true_pose=np.full((len(kept), 3), np.nan),
        skipped=tuple(Skipped(line, reason + where) for line, reason in skipped),
        skipped_side_images=tuple(Skipped(line, reason + where) for line, reason in skipped_sides),
        findings=tuple(findings),
    )
    # Looking at the pictures takes time, and a log as the simulator wrote it needs none of it.
    is_edited = bool(copies) or not all(map(is_as_recorded, recording.images[:, Side.CENTER]))
    recording = with_reversing_found(in_driving_order(recording, is_edited=is_edited))
    recording = recording.masked(~recording.reversing)
    return without_exchanged_sides(recording) if is_edited else recording


def _with_usable_images(
    log: Log, rows: list[LogRow]
) -> tuple[list[LogRow], list[Skipped], list[Skipped]]:
    kept, skipped, skipped_sides = [], list(log.skipped), []
    for row in rows:
        for side, name in zip(Side, row.paths, strict=True):
            problem = name and _image_problem(log.location, name, log.manifest.frame_size)
            if problem and side is Side.CENTER:
                skipped.append(Skipped(row.line, problem))
                break
            if problem:
                skipped_sides.append(Skipped(row.line, problem))
                centre, left, right = row.paths
                row = row._replace(
                    paths=(centre, "", right) if side is Side.LEFT else (centre, left, "")
                )
        else:
            kept.append(row)
    return kept, sorted(skipped), skipped_sides


def _image_problem(location: Location, name: str, size: tuple[int, int]) -> str | None:
    try:
        check_frame(location.storage.read(name), size)
    except FrameError as error:
        problem = str(error)
    except (FileNotFoundError, NotADirectoryError, ValueError):
        problem = "is missing"
    except OSError as error:
        problem = f"cannot be read ({error.strerror or error})"
    else:
        return None
    return f"{name.rpartition('/')[2]} {problem}"
