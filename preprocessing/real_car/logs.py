"""The community's CSV forms of Udacity's real-car data, read as if they were driving logs."""

import csv
import io
import math
from collections.abc import Iterator

from autopilot.preprocessing.errors import InputError
from autopilot.preprocessing.geometry.camera import Side
from autopilot.preprocessing.geometry.car import MPS_PER_MPH, UDACITY_CAR
from autopilot.preprocessing.recordings.driving_log import LogRow, Skipped
from autopilot.preprocessing.recordings.log_numbers import Controls

REAL_CAR_LOG_NAMES = ("interpolated.csv", "ch2_final_evaluation.csv")
_FAKE_LOG_NAME = "final_example.csv"
_SAME_MOMENT_NS = 25_000_000  # Half a frame; the cameras' stamps differ by 4 to 8 ms.


def real_car_signals(text: str) -> tuple[str, ...] | None:
    """What such a log holds beside images and steering, or None if it is not one."""
    header = set(text[:1000].partition("\n")[0].replace('"', "").strip().split(","))
    if header >= {"frame_id", "filename", "timestamp", "angle", "speed"}:
        return ("speed",)
    return () if header >= {"frame_id", "steering_angle"} else None


def parse_real_car_log(text: str, name: str) -> tuple[list[LogRow], list[Skipped]]:
    if name.endswith(_FAKE_LOG_NAME):
        raise InputError(
            f"The angles in {name} are made up. Put CH2_final_evaluation.csv, from "
            "udacity/self-driving-car, beside the center folder."
        )
    skipped: list[Skipped] = []
    shots = list(_shots(text, skipped))
    # Side frames are filed under coarse times, so that each centre frame finds its own at once.
    beside = {(side, ns // _SAME_MOMENT_NS): (ns, path) for _, side, ns, path, _ in shots}

    def side_path(side: Side, time_ns: int) -> str:
        slot = time_ns // _SAME_MOMENT_NS
        near = (beside[side, each] for each in (slot, slot - 1, slot + 1) if (side, each) in beside)
        return next((path for ns, path in near if abs(ns - time_ns) < _SAME_MOMENT_NS), "")

    centres = (shot for shot in shots if shot[1] is Side.CENTER)
    rows = [
        LogRow(
            line, position, (path, side_path(Side.LEFT, ns), side_path(Side.RIGHT, ns)), controls
        )
        for position, (line, _, ns, path, controls) in enumerate(centres)
    ]
    return rows, skipped


def _shots(text: str, skipped: list[Skipped]) -> Iterator[tuple[int, Side, int, str, Controls]]:
    reader = csv.DictReader(io.StringIO(text, newline=""))
    for cells in reader:
        try:
            # Timestamps have 19 digits, which a float, or a spreadsheet, would round.
            if "filename" in cells:
                side = Side[cells["frame_id"].removesuffix("_camera").upper()]
                time_ns, path = int(cells["timestamp"]), cells["filename"]
                wheel_rad, speed_mps = float(cells["angle"]), float(cells["speed"])
            else:
                side, time_ns = Side.CENTER, int(cells["frame_id"])
                path, wheel_rad, speed_mps = (
                    f"center/{time_ns}.jpg",
                    float(cells["steering_angle"]),
                    0,
                )
            if not math.isfinite(wheel_rad + speed_mps):
                raise ValueError("a number is not finite")
        except (KeyError, ValueError, TypeError, AttributeError) as error:
            skipped.append(Skipped(reader.line_num, f"the row cannot be read ({error})"))
            continue
        steering = float(UDACITY_CAR.steering_from_wheel(wheel_rad))
        yield (
            reader.line_num,
            side,
            time_ns,
            path,
            Controls(steering, 0, 0, abs(speed_mps) / MPS_PER_MPH),
        )
