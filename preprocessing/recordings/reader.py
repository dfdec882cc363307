"""Reads a track into a Recording, counting what had to be left out. It never writes."""

import contextlib
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from preprocessing.errors import InputError
from preprocessing.frames import LFS_POINTER_START, FrameError, check_frame, jpeg_size
from preprocessing.geometry.camera import Side
from preprocessing.geometry.car import MPS_PER_MPH
from preprocessing.recordings.driving_log import LogRow, Skipped, parse_log
from preprocessing.recordings.frame_names import ms_from_name
from preprocessing.recordings.locate import ImageFinder, Location, locate_track
from preprocessing.recordings.manifest import MANIFEST_NAME, Manifest
from preprocessing.recordings.real_car_logs import parse_real_car_log, real_car_signals
from preprocessing.recordings.recording import Recording

_USUAL_STEP_MS = 100
_REVERSE_GEAR = "2"
_REAL_CAR_FRAME_SIZE = (640, 480)


def read_recording(track: str | Path, rows: slice = slice(None)) -> Recording:
    """Read a track, or only a range of its log's data rows."""
    location = locate_track(track)
    text = _read_text(location)
    signals = real_car_signals(text)
    parse = parse_log if signals is None else parse_real_car_log
    log_rows, skipped = _within(rows, *parse(text, str(location)), location)
    finder = ImageFinder(location)
    if signals is None:
        manifest = _read_manifest(location)
    else:
        names = (finder.find(row.paths[Side.CENTER]) for row in log_rows)
        manifest = Manifest.of_real_car(_first_frame_size(location, names), signals)
    kept, images, skipped_sides = [], [], []
    for row in log_rows:
        found = ["", "", ""]
        for side, written in zip(Side, row.paths, strict=True):
            if not written:
                continue
            name = finder.find(written)
            problem = _image_problem(location, name, manifest.frame_size)
            if problem is None:
                found[side] = name
            elif side is Side.CENTER:
                skipped.append(Skipped(row.line, problem))
                break
            else:
                skipped_sides.append(Skipped(row.line, problem))
        else:
            kept.append(row)
            images.append(found)
    skipped.sort()
    if not kept:
        raise InputError(
            f"{location} has no usable row: all {len(skipped)} were skipped, "
            f"as on line {skipped[0].line}: {skipped[0].reason}."
        )
    steering, throttle, brake, speed_mph = np.array([row.controls for row in kept]).T
    recording = Recording(
        name=str(track),
        storage=location.storage,
        manifest=manifest,
        images=np.array(images, dtype=object),
        log_row=np.array([row.position for row in kept]),
        time_s=np.array(_times_ms(kept, [each[Side.CENTER] for each in images])) / 1000,
        steering=steering,
        throttle=throttle,
        brake=brake,
        speed_mps=speed_mph * MPS_PER_MPH,
        lidar=np.array([row.lidar and finder.find(row.lidar) for row in kept], dtype=object),
        in_reverse_gear=np.array([row.gear == _REVERSE_GEAR for row in kept]),
        skipped=tuple(skipped),
        skipped_side_images=tuple(skipped_sides),
    )
    # Joined logs step back in time now and then. Shuffled or sorted ones do so all along.
    if np.count_nonzero(np.diff(recording.time_s) < 0) > max(len(recording) / 10, 2):
        return recording.take(np.argsort(recording.time_s, kind="stable"))
    return recording


def _read_manifest(location: Location) -> Manifest:
    name = location.beside_log(MANIFEST_NAME)
    if name not in location.names:
        return Manifest()
    return Manifest.from_json(location.storage.read(name), str(location.storage.path / name))


def _first_frame_size(location: Location, names: Iterable[str]) -> tuple[int, int]:
    for name in names:
        with contextlib.suppress(OSError, ValueError, FrameError):
            return jpeg_size(location.storage.read(name))
    return _REAL_CAR_FRAME_SIZE


def _read_text(location: Location) -> str:
    data = location.storage.read(location.log)
    if data.startswith(LFS_POINTER_START):
        raise InputError(f"{location} is a Git LFS pointer; run `git lfs pull` to get the log.")
    # Only the ASCII file names matter, so a folder name in another encoding may come out garbled.
    return data.decode("utf-8-sig", errors="replace")


def _within(
    wanted: slice, rows: list[LogRow], skipped: list[Skipped], location: Location
) -> tuple[list[LogRow], list[Skipped]]:
    lines = sorted([row.line for row in rows] + [each.line for each in skipped])
    if not lines:
        raise InputError(
            f"{location} has no row that names a .jpg image. It must be a plain CSV file "
            "(not UTF-16 or a workbook) of three images, steering, throttle, brake and speed."
        )
    chosen = set(lines[wanted])
    if not chosen:
        raise InputError(f"{location} has {len(lines)} rows, and none of them is in that range.")
    return [r for r in rows if r.line in chosen], [s for s in skipped if s.line in chosen]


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


def _times_ms(rows: list[LogRow], names: list[str]) -> list[int]:
    """Renamed images have lost their clock, and are taken to be evenly spaced."""
    return [
        ms_from_name(name) or row.position * _USUAL_STEP_MS
        for row, name in zip(rows, names, strict=True)
    ]
