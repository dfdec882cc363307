"""A recording's files, in a folder or a zip, addressed by paths with forward slashes."""

import errno
import os
import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

import numpy as np

from autopilot.preprocessing.arrays import Indices
from autopilot.preprocessing.errors import InputError

# Enough for data/data/IMG, without crawling a whole disk when given the wrong folder.
_DEEPEST_FOLDER = 4
LARGEST_FILE_BYTES = 256 * 2**20  # Of a log, that is a day's driving.


class Storage(Protocol):
    path: Path

    def names(self) -> list[str]:
        """Every file, less the hidden ones that macOS and Git leave behind."""

    def read(self, name: str) -> bytes:
        """A file's bytes, or OSError."""


def _is_litter(part: str) -> bool:
    return part.startswith(".") or part == "__MACOSX"


def _check_size(path: str, size_bytes: int) -> None:
    if size_bytes > LARGEST_FILE_BYTES:
        limit = f"it is over the limit of {LARGEST_FILE_BYTES // 2**20} MB for a log or an image"
        raise OSError(errno.EFBIG, limit, path)


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path

    def names(self) -> list[str]:
        found: list[str] = []
        for folder, subfolders, files in os.walk(self.path, followlinks=True):
            parts = Path(folder).relative_to(self.path).parts
            deeper = len(parts) < _DEEPEST_FOLDER
            subfolders[:] = [name for name in subfolders if deeper and not _is_litter(name)]
            found.extend("/".join((*parts, name)) for name in files if not _is_litter(name))
        return found

    def read(self, name: str) -> bytes:
        with open(os.path.join(self.path, name), "rb", buffering=0) as file:
            _check_size(file.name, size_bytes := os.fstat(file.fileno()).st_size)
            data = file.read(size_bytes)  # Knowing the size spares three system calls.
            return data if len(data) == size_bytes else data + file.read()


class Zip:
    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            self._archive = zipfile.ZipFile(path)
        except zipfile.BadZipFile as error:
            raise InputError(f"{path} is not a whole zip file; download it again.") from error

    def names(self) -> list[str]:
        files = (info.filename for info in self._archive.infolist() if not info.is_dir())
        return [name for name in files if not any(map(_is_litter, name.split("/")))]

    def read(self, name: str) -> bytes:
        try:
            _check_size(f"{self.path}{os.sep}{name}", self._archive.getinfo(name).file_size)
            return self._archive.read(name)
        except KeyError as error:
            raise FileNotFoundError(name) from error
        except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError) as error:
            raise OSError(f"{name} cannot be unpacked from {self.path}: {error}") from error


class Joined:
    """Several storages as one. A name starts with the number of its own."""

    def __init__(self, parts: Sequence[Storage]) -> None:
        self.path, self._parts = parts[0].path, parts

    @staticmethod
    def names_in(part: int, names: Indices) -> Indices:
        return np.where(names == "", names, f"{part}/" + names)

    def names(self) -> list[str]:
        return [f"{n}/{name}" for n, part in enumerate(self._parts) for name in part.names()]

    def read(self, name: str) -> bytes:
        part, _, name = name.partition("/")
        return self._parts[int(part)].read(name)
