"""Runs a command, and turns what the user can put right into a message."""

import importlib
import io
import os
import sys
from collections.abc import Sequence

from autopilot.cli.arguments import build_parser
from preprocessing.errors import InputError

_INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    arguments = build_parser().parse_args(argv)
    # The matrices here are tiny: a pool of spinning BLAS threads only takes cores from the rest.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):  # A Windows pipe cannot encode every file name.
        sys.stdout.reconfigure(errors="backslashreplace", line_buffering=True)
    try:
        importlib.import_module(f"autopilot.cli.{arguments.module}").run(arguments)
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        return 1
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        print(f"Error: {where}{error.strerror or error}.", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("Stopped.", file=sys.stderr)
        return _INTERRUPTED
    return 0
