"""The text of driving_log.csv, as the simulator, pandas and spreadsheets write it."""

import csv
import re
from dataclasses import dataclass
from typing import NamedTuple

from autopilot.preprocessing.errors import InputError
from autopilot.preprocessing.geometry.camera import Side
from autopilot.preprocessing.recordings.log_numbers import (
    Controls,
    DoubtfulNumbersError,
    RowError,
    read_controls,
    read_split_controls,
)

LOG_NAME = "driving_log.csv"
_LONGEST_LINE = 4096
_IMAGE_THEN_DELIMITER = re.compile(r"\.jpe?g[\"'\s]*?([,;\t|]|$)", re.IGNORECASE)
_ENDS_IN_IMAGE = re.compile(r"\.jpe?g$", re.IGNORECASE)
_CAMERA_PREFIX = re.compile(r"(?:^|[\\/])(center|left|right)[^\\/]*$", re.IGNORECASE)
# For each number: what a heading for it must hold, then whole headings, the likeliest first.
_HEADINGS = (
    (
        "steer|angle",
        "steer(ing)?(angles?)?",
        "(cent(er|re))?steer(ing)?(angles?)?(cent(er|re))?",
        "angles?",
    ),
    ("throttle", "throttle"),
    ("brake|break|reverse", "brakes?|break", "reverse"),
    ("speed|mph", "speed(mph)?|mph"),
)
_CAMERA_HEADINGS = {
    "center": Side.CENTER,
    "centre": Side.CENTER,
    "left": Side.LEFT,
    "right": Side.RIGHT,
}


class LogRow(NamedTuple):
    line: int
    position: int  # Among the data rows, skipped ones included.
    paths: tuple[str, str, str]  # As written, in the order of Side; empty if absent.
    controls: Controls
    lidar: str = ""
    gear: str = ""
    time_ms: int | None = None  # From the centre image's stored name, once that has been found.


class Skipped(NamedTuple):
    line: int
    reason: str


@dataclass(frozen=True)
class _Header:
    names: list[str]
    columns: tuple[int, ...]
    rivals: list[str]  # Headings of which only one can be meant, with nothing to say which.


def parse_log(text: str, name: str) -> tuple[list[LogRow], list[Skipped]]:
    rows: list[LogRow] = []
    skipped: list[Skipped] = []
    doubtful: list[Skipped] = []
    header = None
    for number, line in enumerate(re.split(r"\r\n|\r|\n", text), start=1):
        if not line.strip(' \t,;|"\x1a') or line.startswith("#"):
            continue
        image = _IMAGE_THEN_DELIMITER.search(line[:_LONGEST_LINE])
        if image is None and (found := _read_header(line[:_LONGEST_LINE])):
            if (header := found).rivals:
                raise InputError(
                    f"{name} is ambiguous: line {number} has the columns "
                    f"{' and '.join(found.rivals)}. Rename the one to use, so that there is just "
                    "one each of steering, throttle, brake and speed."
                )
        elif image is not None or rows or skipped:  # Text above the first row is a title.
            try:
                if image is None or len(line) > _LONGEST_LINE:
                    raise RowError("the row is cut off, or names no .jpg image")
                fields = _read_row(line, image[1] or ",", header)
                rows.append(LogRow(number, len(rows) + len(skipped), *fields))
            except RowError as error:
                skipped.append(Skipped(number, str(error)))
                if isinstance(error, DoubtfulNumbersError):
                    doubtful.append(skipped[-1])
    # So many can only come from a wrong unit or locale, and the remaining rows would be lopsided.
    if len(doubtful) >= 10 and len(doubtful) > len(rows) / 4:
        raise InputError(
            f"{name} is ambiguous: {len(doubtful)} rows have doubtful numbers, as on line "
            f"{doubtful[0].line}: {doubtful[0].reason}. Use the log that the simulator wrote, "
            "or save it with decimal points and steering from -1 to 1."
        )
    return rows, skipped


def _split(line: str, delimiter: str) -> list[str]:
    cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    return [cell.strip().strip("'") for cell in cells]


def _read_header(line: str) -> _Header | None:
    names = _split(line.lower(), max(",;\t|", key=line.count))
    letters = [re.sub("[^a-z]", "", name) for name in names]
    columns, rivals = [], list[str]()
    for word, *headings in _HEADINGS:
        tiers = (
            [column for column, name in enumerate(letters) if re.fullmatch(heading, name)]
            for heading in (*headings, f".*({word}).*")
        )
        if not (matches := next(filter(None, tiers), None)):
            return None
        columns.append(matches[0])
        if len(matches) > 1:
            rivals = [names[column] for column in matches]
    return _Header(names, tuple(columns), rivals) if len(set(columns)) == len(columns) else None


def _read_row(
    line: str, delimiter: str, header: _Header | None
) -> tuple[tuple[str, str, str], Controls, str, str]:
    cells = _split(line.rstrip(";") if delimiter == "," else line, delimiter)
    if len(cells) == 1 and cells[0] != line.strip():  # A spreadsheet quoted the whole row.
        cells = _split(cells[0], delimiter)
    images = [column for column, cell in enumerate(cells) if _ENDS_IN_IMAGE.search(cell)]
    if not 1 <= len(images) <= len(Side):
        raise RowError(f"expected one to three images, found {len(images)}")
    if header and len(cells) != len(header.names):
        header = None
    paths = ["", "", ""]
    for position, column in enumerate(images):
        named = _CAMERA_PREFIX.search(cells[column])
        headed = _CAMERA_HEADINGS.get(header.names[column] if header else "", Side(position))
        side = Side[named[1].upper()] if named else headed
        paths[Side(position) if paths[side] else side] = cells[column]
    if not paths[Side.CENTER]:
        raise RowError("the row names no centre image")
    named_cells = {}
    if header:
        controls = read_controls([cells[column] for column in header.columns])
        named_cells = dict(zip(header.names, cells, strict=True))
    else:
        controls = _read_numbers_after_images(line, cells[images[-1] + 1 :], delimiter)
    return (
        (paths[0], paths[1], paths[2]),
        controls,
        named_cells.get("lidar", ""),
        named_cells.get("gear", ""),
    )


def _read_numbers_after_images(line: str, cells: list[str], delimiter: str) -> Controls:
    pieces = [cell for cell in cells if cell and cell.lower() != "none"]
    if len(pieces) <= 4 or delimiter != "," or any("." in piece for piece in pieces):
        return read_controls(pieces)
    spaced = [number.strip() for number in line.split(", ")[-4:]]
    if len(spaced) == 4 and ",".join(spaced) == ",".join(pieces):
        return read_controls(spaced)
    return read_split_controls(pieces)
