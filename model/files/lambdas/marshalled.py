"""The constants, names and instruction bytes of a marshalled function, as inert data.

Python's own `marshal` is unsafe on untrusted bytes, and knows only its own version.
"""

import struct
from dataclasses import dataclass
from typing import Any

_REMEMBERED = 0x80
_SINGLETONS = {"N": None, "T": True, "F": False, ".": Ellipsis}
_DEEPEST = 6


class UnrecognisedError(ValueError):
    """The function is not one of those that we know to be harmless arithmetic."""


@dataclass(frozen=True)
class Function:
    argument_count: int
    code: bytes
    constants: tuple[Any, ...]
    names: tuple[str, ...]


class _Reader:
    def __init__(self, data: bytes, position: int) -> None:
        self._data, self._position = data, position
        self._remembered: list[Any] = [None] if data[0] & _REMEMBERED else []

    def _take(self, count: int) -> bytes:
        taken = self._data[self._position : self._position + count]
        if len(taken) != count:
            raise UnrecognisedError("its code is cut off")
        self._position += count
        return taken

    def _unsigned(self, size: int) -> int:
        return int.from_bytes(self._take(size), "little")

    def value(self, depth: int = 0) -> Any:
        tag = self._unsigned(1)
        kind = chr(tag & ~_REMEMBERED)
        slot = len(self._remembered)
        if tag & _REMEMBERED:
            self._remembered.append(None)
        value: Any
        if kind in _SINGLETONS:
            value = _SINGLETONS[kind]
        elif kind == "i":
            value = struct.unpack("<i", self._take(4))[0]
        elif kind == "g":
            value = struct.unpack("<d", self._take(8))[0]
        elif kind == "s":
            value = self._take(self._unsigned(4))
        elif kind in "zZaAut":
            value = self._take(self._unsigned(1 if kind in "zZ" else 4)).decode(errors="replace")
        elif kind in "()" and depth < _DEEPEST:
            value = tuple(
                self.value(depth + 1) for _ in range(self._unsigned(1 if kind == ")" else 4))
            )
        elif kind == "r":
            value = self._remembered[self._unsigned(4)]
        else:
            raise UnrecognisedError("it holds more than numbers and names")
        if tag & _REMEMBERED:
            self._remembered[slot] = value
        return value


def read_function(data: bytes) -> Function:
    # Five counts come before the instructions, and six in Python 3.8 to 3.10.
    starts = [at for at in (21, 25) if data[at : at + 1] in (b"s", b"\xf3")]
    if data[:1] not in (b"c", b"\xe3") or not starts:
        raise UnrecognisedError("it was not written by Python 3.5 to 3.13")
    reader = _Reader(data, starts[0])
    code, constants, names = reader.value(), reader.value(), reader.value()
    return Function(int.from_bytes(data[1:5], "little"), code, tuple(constants), tuple(names))
