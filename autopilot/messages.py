"""What workflows tell the user along the way. Results are returned, not printed."""

import sys

from autopilot.preprocessing.errors import InputError


def say(message: str) -> None:
    print(message, file=sys.stderr)


def describe_error(error: InputError | OSError) -> str:
    if isinstance(error, InputError):
        return f"Error: {error}"
    where = f"{error.filename}: " if error.filename else ""
    return f"Error: {where}{error.strerror or error}."
