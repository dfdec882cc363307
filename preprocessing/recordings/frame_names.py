"""File names are the simulator's only clock: [camera_]YYYY_MM_DD_HH_MM_SS_mmm.jpg."""

import re
from datetime import UTC, datetime, timedelta

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_STAMP = re.compile(r"(\d{4})_(\d\d)_(\d\d)_(\d\d)_(\d\d)_(\d\d)_(\d{3})[^/]*$")
_ROS_STAMP = re.compile(r"(?:^|/)(\d{19})\.\w+$")  # As the real car's exports name frames.
_AS_RECORDED = re.compile(r"(?:^|/)(center_)?\d{4}(_\d\d){5}_\d{3}\.jpg$")


def is_as_recorded(name: str) -> bool:
    return bool(_AS_RECORDED.search(name))


def number_from_name(name: str) -> int:
    """The serial number of a renamed frame, as in center_00001.jpg; 0 if there is none."""
    numbers = re.findall(r"\d+", name.rpartition("/")[2])
    return int(max(numbers, key=len, default="0")[-18:])


def stamp_from_ms(time_ms: int) -> str:
    return (_EPOCH + timedelta(milliseconds=time_ms)).strftime("%Y_%m_%d_%H_%M_%S_%f")[:-3]


def ms_from_name(name: str) -> int | None:
    stamp = _STAMP.search(name)
    if stamp is None:
        nanoseconds = _ROS_STAMP.search(name)
        return int(nanoseconds[1]) // 10**6 if nanoseconds else None
    year, month, day, hour, minute, second, millisecond = map(int, stamp.groups())
    try:
        moment = datetime(year, month, day, hour, minute, second, tzinfo=UTC)
    except ValueError:
        return None
    return (moment - _EPOCH) // timedelta(milliseconds=1) + millisecond
