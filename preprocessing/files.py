"""Writing files so that a crash or a full disk never costs the user an earlier one."""

import glob
import itertools
import os
import shutil
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

from preprocessing.errors import InputError

_USUAL_RESULT_BYTES = 4 * 2**20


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
def atomic_write(target: Path) -> Iterator[Path]:
    """Yield a scratch path, which becomes `target` only if the block finishes."""
    target.parent.mkdir(parents=True, exist_ok=True)
    # The suffix stays last because Keras, matplotlib and PyAV choose a format by it.
    scratch = target.with_name(f".{target.stem}.{_random_tag()}.part{target.suffix}")
    with _errors_name(target, scratch):
        try:
            yield scratch
            with scratch.open("rb+") as written:
                os.fsync(written.fileno())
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
                target.rmdir()
            scratch.rename(target)
        finally:
            shutil.rmtree(scratch, ignore_errors=True)


def _random_tag() -> str:
    return uuid.uuid4().hex[:8]


def keep_copy(path: Path) -> Path | None:
    """Copy an existing file to the first free NAME.N.EXT, so that `path` can be replaced."""
    if not path.exists():
        return None
    names = (path.with_name(f"{path.stem}.{n}{path.suffix}") for n in itertools.count(1))
    kept = next(name for name in names if not name.exists())
    with atomic_write(kept) as scratch:
        shutil.copyfile(path, scratch)
    return kept


def require_writable(target: Path) -> None:
    """Fail before a long job, and not after it, if its result could not be saved."""
    if target.is_dir():
        raise InputError(f"{target} is a folder; give a file name.")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=target.parent) as trial:
            trial.write(bytes(_USUAL_RESULT_BYTES))
    except OSError as error:
        raise InputError(f"Cannot write {target}: {error.strerror}.") from error


def cache_folder() -> Path:
    """Where results that can always be rebuilt are kept."""
    chosen = os.environ.get("AUTOPILOT_CACHE")
    return Path(chosen) if chosen else platformdirs.user_cache_path("autopilot", appauthor=False)
