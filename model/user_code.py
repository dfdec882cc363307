"""Runs the Python file that a user names, and reports its errors by their line."""

import inspect
import os
import re
import sys
import sysconfig
import traceback
import types
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from autopilot.preprocessing.errors import InputError, in_one_line

BUILT_IN = "pilotnet"
_USUAL_FUNCTION = "build"
_MODULE_NAME = "_users_network"


class Source(NamedTuple):
    path: Path
    function: str | None

    @classmethod
    def of(cls, text: str) -> "Source":
        """From FILE.py or FILE.py:FUNCTION. A Windows path has a colon of its own."""
        found = re.fullmatch(r"(.+\.py)(?::(\w+))?", text, re.IGNORECASE)
        if not found:
            raise InputError(
                f"There is no network {text!r}; give {BUILT_IN}, or a file as in model.py or "
                "model.py:build. To go on training a saved model, use --from."
            )
        if not Path(found[1]).is_file():
            raise InputError(
                f"There is no file {found[1]}. It should define build(input_shape), which returns "
                "a Keras model."
            )
        return cls(Path(found[1]), found[2])

    def __str__(self) -> str:
        return f"{self.path.name}:{self.function}" if self.function else self.path.name


@contextmanager
def running(source: Source) -> Iterator[Callable[..., Any]]:
    """Yields the file's function. Meanwhile the files beside it can be imported."""
    # Under a name of its own, so that neither its main block runs nor `import model` is spoilt.
    module = sys.modules[_MODULE_NAME] = types.ModuleType(_MODULE_NAME)
    module.__file__ = str(source.path.resolve())
    sys.path.insert(0, folder := str(source.path.resolve().parent))
    try:
        advice = 'Put what is not part of the network under `if __name__ == "__main__":`.'
        with blaming_user_code(f"{source.path} cannot be run", advice):
            exec(compile(source.path.read_bytes(), module.__file__, "exec"), vars(module))
        yield _function_in(module, source)
    finally:
        sys.path.remove(folder)


def _function_in(module: Any, source: Source) -> Callable[..., Any]:
    name = source.function or _USUAL_FUNCTION
    if callable(found := getattr(module, name, None)):
        return found  # type: ignore[no-any-return]
    own = [
        key
        for key, value in vars(module).items()
        if inspect.isfunction(value) and value.__module__ == module.__name__
    ]
    if own:
        raise InputError(
            f"{source.path} has no function {name!r}. Name the one that makes the network, as in "
            f"--network {source.path}:{own[0]}. It has: {', '.join(own)}."
        )
    raise InputError(
        f"{source.path} has no function {name!r}. Define {name}(input_shape), which returns a "
        "Keras model."
    )


@contextmanager
def blaming_user_code(what: str, advice: str = "") -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        ours = (
            sysconfig.get_path("stdlib"),
            sysconfig.get_path("purelib"),
            "<",
            f"{Path(__file__).parent}{os.sep}",
        )
        frames = traceback.extract_tb(error.__traceback__)
        theirs = [each for each in frames if not each.filename.startswith(ours)]
        where = f" ({Path(theirs[-1].filename).name}, line {theirs[-1].lineno})" if theirs else ""
        cause = f"{type(error).__name__}: {in_one_line(error).rstrip('.')}"
        raise InputError(f"{what}{where}: {cause}. {advice}".strip()) from error
