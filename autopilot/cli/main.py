"""Runs a command, and turns what the user can put right into a message."""

import importlib
import os
from collections.abc import Sequence

from autopilot.cli.arguments import build_parser
from autopilot.cli.output import printing_never_fails
from autopilot.messages import describe_error, say
from autopilot.preprocessing.errors import InputError

_INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    with printing_never_fails():
        return _run(argv)


def _run(argv: Sequence[str] | None) -> int:
    arguments = build_parser().parse_args(argv)
    # The matrices here are tiny: a pool of spinning BLAS threads only takes cores from the rest.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        importlib.import_module(f"autopilot.cli.{arguments.module}").run(arguments)
    except (InputError, OSError) as error:
        say(describe_error(error))
        return 1
    except KeyboardInterrupt:
        say("Stopped.")
        return _INTERRUPTED
    return 0
