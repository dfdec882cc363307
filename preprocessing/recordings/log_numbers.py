"""A log row's four numbers, in whichever locale they were written."""

import itertools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?", re.IGNORECASE | re.ASCII)
# How the simulator prints: no trailing zero, and one digit before the mark in E-notation.
_AS_PRINTED = re.compile(r"-?((0|[1-9]\d*)(,\d*[1-9])?|[1-9](,\d*[1-9])?[Ee][-+]\d+)", re.ASCII)
_HIGHEST_MPH = 100.0
# The car tops out at 30 mph. Only the choice between readings uses this tighter bound.
_HIGHEST_LIKELY_MPH = 40.0


class Controls(NamedTuple):
    steering: float
    throttle: float
    brake: float
    speed_mph: float


class RowError(ValueError):
    """The row cannot be used."""


class DoubtfulNumbersError(RowError):
    """The row is complete, but out of range or open to two readings."""


def read_controls(cells: Sequence[str]) -> Controls:
    """Four cells, each one number with a decimal point or a decimal comma."""
    if len(cells) != len(Controls._fields):
        raise RowError(f"expected 4 numbers (steering, throttle, brake, speed), found {len(cells)}")
    values = []
    for name, cell in zip(Controls._fields, cells, strict=True):
        text = cell.replace("\N{MINUS SIGN}", "-")
        if not _NUMBER.fullmatch(text):
            kind = DoubtfulNumbersError if any(map(str.isdigit, text)) else RowError
            raise kind(f"{name} is {cell[:20]!r}, not a number")
        values.append(float(text.replace(",", ".")))
    # Pedals may be signed: some recorders log braking as negative throttle.
    for name, value, limit in zip(Controls._fields, values, (1, 1, 1, _HIGHEST_MPH), strict=True):
        lowest = 0 if name == "speed_mph" else -limit
        if not lowest <= value <= limit:
            raise DoubtfulNumbersError(f"{name} is {value:g}, outside {lowest:g} to {limit:g}")
    return Controls(*values)


def read_split_controls(pieces: Sequence[str]) -> Controls:
    """Four numbers whose decimal commas cannot be told from the commas between them."""
    readings = set(_possible_readings(pieces))
    if len(readings) == 1:
        return readings.pop()
    text = ",".join(pieces)[:60]
    if not readings:
        raise RowError(f"{text!r} is not four numbers (steering, throttle, brake, speed)")
    shown = " or ".join(" ".join(f"{value:g}" for value in each) for each in sorted(readings))
    raise DoubtfulNumbersError(f"with decimal commas, {text!r} could mean {shown}")


def _possible_readings(pieces: Sequence[str]) -> Iterator[Controls]:
    for widths in itertools.product((1, 2), repeat=4):
        if sum(widths) != len(pieces):
            continue
        bounds = itertools.pairwise(itertools.accumulate(widths, initial=0))
        cells = [",".join(pieces[start:end]) for start, end in bounds]
        if not all(map(_AS_PRINTED.fullmatch, cells)):
            continue
        try:
            controls = read_controls(cells)
        except RowError:
            continue
        # One axis drives both pedals, so at least one of them is released.
        if min(controls.throttle, controls.brake) == 0 and controls.speed_mph < _HIGHEST_LIKELY_MPH:
            yield controls
