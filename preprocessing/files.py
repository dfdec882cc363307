"""Writing files so that a crash or a full disk never costs the user an earlier one."""

import glob
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

from autopilot.preprocessing.errors import InputError


@contextmanager
def _errors_name(target: Path, scratch: Path) -> Iterator[None]:
    """A full disk names no file, and the name of a scratch file would mean nothing to the user."""
    try:
        yield
    except OSError as error:
        if error.errno and (not error.filename or scratch.name in str(error.filename)):
            raise OSError(error.errno, error.strerror, str(target)) from error
        raise


@contextmanager
def scratch_file(target: Path) -> Iterator[Path]:
    """Yield a hidden path beside `target`. It stays, safe on disk, only if the block finishes."""
    target.parent.mkdir(parents=True, exist_ok=True)
    # The suffix stays last because Keras, matplotlib and PyAV choose a format by it.
    scratch = target.with_name(f".{target.stem}.{_random_tag()}.part{target.suffix}")
    with _errors_name(target, scratch):
        try:
            yield scratch
            with scratch.open("rb+") as written:
                os.fsync(written.fileno())
        except BaseException:
            scratch.unlink(missing_ok=True)
            raise


@contextmanager
def atomic_write(target: Path) -> Iterator[Path]:
    """For files of our own, which may be replaced. The user's go through `write_output`."""
    with scratch_file(target) as scratch:
        yield scratch
    try:
        scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)


@contextmanager
def atomic_folder(target: Path) -> Iterator[Path]:
    """Yield a scratch folder, which becomes `target` only if the block finishes."""
    if target.is_file() or (target.exists() and any(target.iterdir())):
        raise InputError(f"{target} is there already, and is never overwritten; name another.")
    target = target.resolve()
    scratch = target.with_name(f".{target.name}.{_random_tag()}.part")
    with _errors_name(target, scratch):
        # A killed run leaves gigabytes where nobody looks. Should it be alive, renaming stops it.
        for leftover in list(target.parent.glob(f".{glob.escape(target.name)}.{'?' * 8}.part")):
            shutil.rmtree(leftover.rename(scratch))
        scratch.mkdir(parents=True)
        try:
            yield scratch
            if target.exists():
                shutil.copymode(target, scratch)
                target.rmdir()
            scratch.rename(target)
        finally:
            shutil.rmtree(scratch, ignore_errors=True)


def _random_tag() -> str:
    return uuid.uuid4().hex[:8]


def cache_folder() -> Path:
    """Where results that can always be rebuilt are kept."""
    chosen = os.environ.get("AUTOPILOT_CACHE")
    return Path(chosen) if chosen else platformdirs.user_cache_path("autopilot", appauthor=False)
