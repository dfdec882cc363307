"""Tables as aligned text."""

from collections.abc import Sequence


def table_lines(rows: Sequence[Sequence[str]], text_columns: int) -> list[str]:
    """The first `text_columns` are aligned left, and the numbers after them right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        "  ".join(
            cell.ljust(width) if column < text_columns else cell.rjust(width)
            for column, (cell, width) in enumerate(zip(row, widths, strict=True))
        ).rstrip()
        for row in rows
    ]
