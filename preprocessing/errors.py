"""The error that commands show as a plain message, with no traceback."""

from collections.abc import Callable, Iterable
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


class InputError(Exception):
    """Something that the user gave cannot be used. The message names the cause."""


def try_each(
    attempt: Callable[[Item], Result], items: Iterable[Item]
) -> tuple[list[Result], list[InputError]]:
    """The results of the items that can be used, and why the others cannot."""
    results, failures = [], []
    for item in items:
        try:
            results.append(attempt(item))
        except InputError as error:
            failures.append(error)
    return results, failures
