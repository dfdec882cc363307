"""Writing files so that a crash or a full disk never costs the user an earlier one."""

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


@contextmanager
def atomic_write(target: Path) -> Iterator[Path]:
    """Yield a scratch path, which becomes `target` only if the block finishes."""
    target.parent.mkdir(parents=True, exist_ok=True)
    # The suffix stays last because Keras, matplotlib and PyAV choose a format by it.
    scratch = target.with_name(f".{target.stem}.{uuid.uuid4().hex[:8]}.part{target.suffix}")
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
    scratch = target.with_name(f".{target.name}.{uuid.uuid4().hex[:8]}.part")
    scratch.mkdir(parents=True)
    try:
        yield scratch
        if target.exists():
            target.rmdir()
        scratch.rename(target)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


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
        tempfile.TemporaryFile(dir=target.parent).close()
    except OSError as error:
        raise InputError(f"Cannot write {target}: {error.strerror}.") from error


def cache_folder() -> Path:
    """Where results that can always be rebuilt are kept."""
    chosen = os.environ.get("AUTOPILOT_CACHE")
    return Path(chosen) if chosen else platformdirs.user_cache_path("autopilot", appauthor=False)
