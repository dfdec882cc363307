"""Tables as the text of files. Names come from model files, so they must stay text."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def as_csv(rows: Iterable[Sequence[object]]) -> bytes:
    def inert(cell: object) -> object:
        return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell

    csv.writer(text := io.StringIO()).writerows(map(inert, row) for row in rows)
    return text.getvalue().encode("utf-8-sig")  # Excel reads UTF-8 only behind this mark.


def as_markdown(rows: Sequence[Sequence[str]]) -> bytes:
    def line(cells: Iterable[str]) -> str:
        return f"| {' | '.join(cells)} |\n"

    def inert(cell: str) -> str:
        return re.sub(r"[\\|<>&*`\[\]]", r"\\\g<0>", " ".join(cell.split()))

    heading, *body = (line(map(inert, row)) for row in rows)
    return "".join([heading, line("---" for _ in rows[0]), *body]).encode()
