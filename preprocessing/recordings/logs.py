"""A track's logs, parsed, less those that repeat another or are another driver's."""

import contextlib
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from autopilot.preprocessing.errors import InputError, try_each
from autopilot.preprocessing.frames import LFS_POINTER_START, FrameError, jpeg_size
from autopilot.preprocessing.geometry.camera import Side
from autopilot.preprocessing.real_car.logs import parse_real_car_log, real_car_signals
from autopilot.preprocessing.recordings.driving_log import LogRow, Skipped, parse_log
from autopilot.preprocessing.recordings.findings import Finding
from autopilot.preprocessing.recordings.frame_names import ms_from_name
from autopilot.preprocessing.recordings.locate import Location, locate_logs, other_logs
from autopilot.preprocessing.recordings.manifest import MANIFEST_NAME, Manifest

_REAL_CAR_FRAME_SIZE = (640, 480)
_NOT_A_LOG = (
    "It must be a plain CSV file (not UTF-16 or a workbook) of three images, steering, throttle, "
    "brake and speed."
)


@dataclass(frozen=True)
class Log:
    location: Location
    manifest: Manifest
    rows: list[LogRow]  # With the stored names of their images.
    skipped: list[Skipped]

    def __len__(self) -> int:
        return len(self.rows) + len(self.skipped)

    @cached_property
    def _moments(self) -> set[tuple[int | str, float]]:
        return {
            (row.time_ms or row.paths[Side.CENTER].rpartition("/")[2], row.controls.speed_mph)
            for row in self.rows
        }

    def repeats(self, other: "Log") -> bool:
        """A backup, or the zip that was unpacked, would bring back rows that were deleted."""
        ours, theirs = self._moments, other._moments
        return len(ours & theirs) > min(len(ours), len(theirs)) / 2

    def within(self, wanted: range, first: int) -> "Log":
        """The wanted data rows, where this log's first one is the track's row `first`."""
        lines = sorted([row.line for row in self.rows] + [each.line for each in self.skipped])
        chosen = {line for number, line in enumerate(lines, first) if number in wanted}
        rows = [row for row in self.rows if row.line in chosen]
        return replace(
            self,
            rows=[row._replace(position=first + row.position) for row in rows] if first else rows,
            skipped=[each for each in self.skipped if each.line in chosen],
        )


def left_out(reason: object) -> Finding:
    return Finding("log-left-out", f"A log is left out: {reason}", "To use it, name it as a track.")


def read_logs(track: str | Path) -> tuple[list[Log], list[Finding]]:
    locations = locate_logs(track)
    found, failures = try_each(_read_log, locations)
    if not found:
        raise failures[0]
    reasons = [*failures, *(f"{each} has another name." for each in other_logs(track, locations))]
    found.sort(key=lambda log: log.manifest.driver == "model")
    logs = found[:1]
    for log in found[1:]:
        if log.manifest != logs[0].manifest:
            reasons.append(f"{log.location} is of another driver or car.")
        elif original := next(filter(log.repeats, logs), None):
            reasons.append(f"{log.location} lists the same frames as {original.location}.")
        else:
            logs.append(log)
    return logs, list(map(left_out, reasons))


def _read_log(location: Location) -> Log:
    text = _read_text(location)
    signals = real_car_signals(text)
    rows, skipped = (parse_log if signals is None else parse_real_car_log)(text, str(location))
    if not rows and not skipped:
        raise InputError(f"{location} has no row that names a .jpg image. {_NOT_A_LOG}")
    for number, row in enumerate(rows):
        center, left, right = (written and location.find(written) for written in row.paths)
        rows[number] = row._replace(paths=(center, left, right), time_ms=ms_from_name(center))
    if signals is None:
        return Log(location, _read_manifest(location), rows, skipped)
    manifest = Manifest.of_real_car(_first_frame_size(location, rows), signals)
    return Log(location, manifest, rows, skipped)


def _read_text(location: Location) -> str:
    data = location.storage.read(location.log)
    if data.startswith(LFS_POINTER_START):
        raise InputError(f"{location} is a Git LFS pointer; run `git lfs pull` to get the log.")
    if b"\0" in data[:100]:
        raise InputError(f"{location} is not a driving log. {_NOT_A_LOG}")
    # Only the ASCII file names matter, so a folder name in another encoding may come out garbled.
    return data.decode("utf-8-sig", errors="replace")


def _read_manifest(location: Location) -> Manifest:
    name = location.beside_log(MANIFEST_NAME)
    if name not in location.files.named(MANIFEST_NAME):
        return Manifest()
    return Manifest.from_json(location.storage.read(name), str(location.storage.path / name))


def _first_frame_size(location: Location, rows: list[LogRow]) -> tuple[int, int]:
    for row in rows:
        with contextlib.suppress(OSError, ValueError, FrameError):
            return jpeg_size(location.storage.read(row.paths[Side.CENTER]))
    return _REAL_CAR_FRAME_SIZE
