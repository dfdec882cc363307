"""The error that commands show as a plain message, with no traceback."""

import re
from collections.abc import Callable, Iterable
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


class InputError(Exception):
    """Something that the user gave cannot be used. The message names the cause."""


def in_one_line(error: BaseException) -> str:
    """A library's message, without its colours and its lists of arguments."""
    text = re.sub(r"\x1b\[\d+m", "", str(error))
    text = text.rpartition("Exception encountered: ")[2].partition("Arguments received by")[0]
    return " ".join(text.split())[:300] or type(error).__name__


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
