"""Turns the text of an option into its value."""

import argparse
import math
import re
from collections.abc import Callable


def within(kind: type[float] | type[int], lowest: float, highest: float) -> Callable[[str], float]:
    def convert(text: str) -> float:
        try:
            value = kind(text)
        except ValueError:
            value = math.nan
        if not lowest <= value <= highest:
            whole = "whole " if kind is int else ""
            raise argparse.ArgumentTypeError(
                f"{text!r} is not a {whole}number from {lowest} to {highest}"
            )
        return value

    return convert


def row_range(text: str) -> tuple[int | None, ...]:
    found = re.fullmatch(r"(\d*):(\d*)", text)
    if not found:
        raise argparse.ArgumentTypeError(f"{text!r} is not a range such as 0:2500")
    return tuple(int(bound) if bound else None for bound in found.groups())


def size(text: str) -> tuple[int, ...]:
    found = re.fullmatch(r"(\d+)x(\d+)", text.lower())
    if not found:
        raise argparse.ArgumentTypeError(f"{text!r} is not a width and a height, such as 200x66")
    return tuple(map(int, found.groups()))


def assignment(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"{text!r} is not of the form NAME=VALUE")
    return name, value
