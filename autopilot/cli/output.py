"""What commands print. Results go to standard output, and everything else to the error stream."""

import json
import sys
from collections.abc import Mapping, Sequence
from typing import Any


def say(message: str) -> None:
    print(message, file=sys.stderr)


def print_json(fields: Mapping[str, Any]) -> None:
    print(json.dumps(fields, allow_nan=False))


def print_table(rows: Sequence[Sequence[str]], text_columns: int) -> None:
    """The first `text_columns` are aligned left, and the numbers after them right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (
            cell.ljust(width) if column < text_columns else cell.rjust(width)
            for column, (cell, width) in enumerate(zip(row, widths, strict=True))
        )
        print("  ".join(cells).rstrip())
