"""Brings every stream to the centre camera's clock, and writes the log."""

import csv
from array import array
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from autopilot.preprocessing.arrays import Flags, Floats, Indices
from autopilot.preprocessing.errors import InputError
from autopilot.preprocessing.geometry.car import MPS_PER_MPH, UDACITY_CAR
from autopilot.preprocessing.real_car.topics import CAMERAS

# How far from a centre frame a message may be, and still be taken to describe it.
_TOLERANCE_S = {"left": 0.025, "right": 0.025, "lidar": 0.1, "gps": 1.5}
_USUAL_TOLERANCE_S = 0.2


class Stream:
    """One role's messages, in compact arrays, since a bag can hold millions."""

    def __init__(self) -> None:
        self.times_ns, self.values = array("q"), array("d")
        self.files: list[str] = []


class _Timeline:
    def __init__(self, streams: Mapping[str, Stream]) -> None:
        self._streams = streams
        self._start_ns = min(streams["center"].times_ns)
        self.times_s = self._sorted("center")[0]

    def _sorted(self, role: str) -> tuple[Floats, Indices]:
        """Messages are not strictly in order in a bag."""
        times_s = (np.array(self._streams[role].times_ns) - self._start_ns) / 1e9
        order = times_s.argsort(kind="stable")
        return times_s[order], order

    def nearest(self, role: str) -> tuple[Indices, Flags]:
        times_s, order = self._sorted(role)
        position = np.interp(self.times_s, times_s, np.arange(len(order))).round().astype(int)
        apart_s = np.abs(times_s[position] - self.times_s)
        return order[position], apart_s <= _TOLERANCE_S.get(role, _USUAL_TOLERANCE_S)

    def files(self, role: str) -> list[str]:
        if role not in self._streams:
            return [""] * len(self.times_s)
        files = self._streams[role].files
        return [files[n] if is_near else "" for n, is_near in zip(*self.nearest(role), strict=True)]

    def values(self, role: str, column: int = 0) -> Floats:
        """Interpolated, except that a gear is not. NaN where no message is near."""
        if role not in self._streams:
            return np.full(len(self.times_s), np.nan)
        times_s, order = self._sorted(role)
        values = np.array(self._streams[role].values).reshape(len(order), -1)[:, column]
        nearest, is_near = self.nearest(role)
        aligned = (
            values[nearest] if role == "gear" else np.interp(self.times_s, times_s, values[order])
        )
        return np.where(is_near, aligned, np.nan)


def write_log(path: Path, streams: Mapping[str, Stream]) -> int:
    """A row for each centre frame whose steering is known. Returns how many."""
    if not {"center", "steering"} <= set(streams):
        raise InputError("The centre camera's topic, or the steering's, has no usable message.")
    timeline = _Timeline(streams)
    wheel_rad, speed_mps = timeline.values("steering"), timeline.values("steering", 1)
    numbers = {
        "steering": UDACITY_CAR.steering_from_wheel(wheel_rad),
        "throttle": np.nan_to_num(timeline.values("throttle")),
        "brake": np.nan_to_num(timeline.values("brake")),
        "speed": np.abs(speed_mps) / MPS_PER_MPH,
        "gear": timeline.values("gear"),
        "latitude": timeline.values("gps"),
        "longitude": timeline.values("gps", 1),
    }
    files = {role: timeline.files(role) for role in (*CAMERAS, "lidar")}
    known = np.flatnonzero(np.isfinite(wheel_rad + speed_mps))
    if not len(known):
        raise InputError("No centre frame has a steering report near it in time.")
    with path.open("w", newline="", encoding="utf-8") as file:
        log = csv.writer(file)
        log.writerow([*CAMERAS, *numbers, "lidar"])
        for row in known:
            cells = (
                "" if np.isnan(each[row]) else f"{each[row] + 0:.10g}" for each in numbers.values()
            )
            log.writerow([*(files[side][row] for side in CAMERAS), *cells, files["lidar"][row]])
    return len(known)
