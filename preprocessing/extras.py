"""Heavy packages that only some commands need."""

import importlib
from typing import Any

from autopilot.preprocessing.errors import InputError


def import_extra(module: str, extra: str) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise InputError(
            f"This needs the package {module.partition('.')[0]}. "
            f'In the project\'s folder, run: python -m pip install ".[{extra}]"'
        ) from error
