"""A recording's files, in a folder or a zip, addressed by paths with forward slashes."""

import os
import zipfile
import zlib
from pathlib import Path
from typing import Protocol

from preprocessing.errors import InputError

# Enough for data/data/IMG, without crawling a whole disk when given the wrong folder.
_DEEPEST_FOLDER = 4


class Storage(Protocol):
    path: Path

    def names(self) -> list[str]:
        """Every file, less the hidden ones that macOS and Git leave behind."""

    def read(self, name: str) -> bytes:
        """A file's bytes, or OSError."""


def _is_litter(part: str) -> bool:
    return part.startswith(".") or part == "__MACOSX"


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
            return file.read()


class Zip:
    LARGEST_MEMBER_BYTES = 256 * 2**20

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
            if self._archive.getinfo(name).file_size > self.LARGEST_MEMBER_BYTES:
                raise OSError(f"{name} unpacks to more than 256 MB")
            return self._archive.read(name)
        except KeyError as error:
            raise FileNotFoundError(name) from error
        except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError) as error:
            raise OSError(f"{name} cannot be unpacked from {self.path}: {error}") from error
