"""What commands print. Results go to standard output, and everything else to the error stream."""

import errno
import io
import json
import os
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any, TextIO

from autopilot import __version__
from autopilot.reports.text_table import table_lines

_READER_HAS_GONE = (errno.EPIPE, errno.EINVAL, errno.EIO)  # POSIX, Windows, a closed terminal.


class _Unfailing:
    """A stream whose reader may go, as `head` does, without that costing a model or a drive."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        self._try(lambda: self._stream.write(text))
        return len(text)

    def flush(self) -> None:
        self._try(self._stream.flush)

    def close(self) -> None:
        """Loggers close their stream at exit, but it is not ours to close."""

    def _try(self, action: Callable[[], object]) -> None:
        try:
            action()
        except OSError as error:
            if error.errno not in _READER_HAS_GONE or os.path.isfile(self._stream.fileno()):
                raise
            with open(os.devnull, "wb") as nowhere:  # Python flushes once more as it exits.
                os.dup2(nowhere.fileno(), self._stream.fileno())


@contextmanager
def printing_never_fails() -> Iterator[None]:
    if isinstance(sys.stdout, io.TextIOWrapper):  # A Windows pipe cannot encode every file name.
        sys.stdout.reconfigure(errors="backslashreplace", line_buffering=True)
    output, errors = (_Unfailing(each or io.StringIO()) for each in (sys.stdout, sys.stderr))
    with redirect_stdout(output), redirect_stderr(errors):
        yield


def print_json(fields: Mapping[str, Any]) -> None:
    print(json.dumps({**fields, "version": __version__}, allow_nan=False))


def print_table(rows: Sequence[Sequence[str]], text_columns: int) -> None:
    print(*table_lines(rows, text_columns), sep="\n")
