"""Finds the rows that a tutorial's script added: mirrored, relit or repeated copies of a moment."""

import re
from collections import defaultdict
from collections.abc import Hashable

from autopilot.preprocessing.errors import InputError
from autopilot.preprocessing.geometry.camera import Side
from autopilot.preprocessing.recordings.driving_log import LogRow
from autopilot.preprocessing.recordings.frame_names import is_as_recorded, number_from_name
from autopilot.preprocessing.recordings.ordering import is_shuffled

_MOST_CONTRADICTIONS = 10


def without_copies(rows: list[LogRow], log_name: str) -> list[LogRow]:
    """One row for each moment: the one that looks most like the simulator's own."""
    by_moment: dict[Hashable, list[LogRow]] = defaultdict(list)
    for row in rows:
        by_moment[_moment(row)].append(row)
    if len(by_moment) == len(rows):
        return rows
    originals, won, lost, contradicted = [], set(), set(), []
    for same in by_moment.values():
        original, *copies = sorted(same, key=_strangeness)
        originals.append(original)
        for copy in copies:
            won.add(_pattern(original))
            lost.add(_pattern(copy))
            if _name(copy) == _name(original) and copy.controls != original.controls:
                contradicted.append((original.line, copy.line))
    if len(contradicted) >= _MOST_CONTRADICTIONS and is_shuffled(list(map(_clock, rows))):
        raise InputError(
            f"{log_name} is ambiguous: it is shuffled, and {len(contradicted)} images are listed "
            f"again with other numbers, as on lines {contradicted[0][0]} and {contradicted[0][1]}. "
            "Use the log that the simulator wrote; training does its own mirroring."
        )
    # A copy whose original was left out of the log is known by its kind of name.
    of_copies = lost - won
    return sorted(row for row in originals if _pattern(row) not in of_copies)


def _name(row: LogRow) -> str:
    return row.paths[Side.CENTER]


def _clock(row: LogRow) -> int:
    return row.time_ms or number_from_name(_name(row))


def _moment(row: LogRow) -> Hashable:
    """A serial number may start again in another folder, so there the numbers must agree too."""
    steering, *rest = row.controls
    return row.time_ms or (_clock(row) or _name(row), abs(steering), *rest)


def _strangeness(row: LogRow) -> tuple[bool, bool, int, str]:
    name = _name(row)
    return not is_as_recorded(name), "IMG" not in name.split("/")[-2:], len(name), name


def _pattern(row: LogRow) -> str:
    return re.sub(r"\d+", "0", _name(row))
