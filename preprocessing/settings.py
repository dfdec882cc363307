"""Frozen dataclasses back from the JSON that model files and recordings store them as."""

import dataclasses
import types
import typing
from typing import Any, TypeVar

T = TypeVar("T")


def settings_from_json(kind: type[T], value: Any) -> T:
    """Rebuild `kind`, raising TypeError or ValueError where the JSON does not fit it."""
    result: Any
    parts = typing.get_args(kind)
    if isinstance(kind, types.UnionType):  # Only `X | None` occurs.
        result = None if value is None else settings_from_json(parts[0], value)
    elif dataclasses.is_dataclass(kind):
        hints = typing.get_type_hints(kind)
        if unknown := set(value) - set(hints):
            raise TypeError(f"unknown setting {min(unknown)!r}")
        result = kind(**{name: settings_from_json(hints[name], value[name]) for name in value})
    elif typing.get_origin(kind) is tuple:
        kinds = parts[:1] * len(value) if parts[-1] is Ellipsis else parts
        result = tuple(settings_from_json(*pair) for pair in zip(kinds, value, strict=True))
    elif isinstance(value, (int, float) if kind is float else kind):
        result = value
    else:
        raise TypeError(f"{value!r} is not of type {kind.__name__}")
    return typing.cast(T, result)
