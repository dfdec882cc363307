"""The one rule for every file that a command makes for the user: nothing of theirs is lost."""

import contextlib
import filecmp
import itertools
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from autopilot.preprocessing.errors import InputError
from autopilot.preprocessing.files import atomic_write, scratch_file
from autopilot.preprocessing.recordings.driving_log import LOG_NAME
from autopilot.preprocessing.recordings.manifest import MANIFEST_NAME

_USUAL_RESULT_BYTES = 4 * 2**20
_SIGNS_OF_A_RECORDING = (LOG_NAME, MANIFEST_NAME, "interpolated.csv", "IMG")


@dataclass(frozen=True)
class Kind:
    noun: str
    suffixes: tuple[str, ...]


MODEL = Kind("a model", (".h5",))
PLOT = Kind("a plot", (".png",))
REPORT = Kind("a report", (".html", ".htm"))
TABLE = Kind("a table", (".csv",))
VIDEO = Kind("a video", (".mp4",))


def outside_recordings(default: Path, tracks: Iterable[str] = ()) -> Path:
    """Where a result that the user has not named goes: beside a recording, and never in it."""
    named = {Path(track).resolve() for track in tracks}

    def is_recording(folder: Path) -> bool:
        has_signs = any((folder / name).exists() for name in _SIGNS_OF_A_RECORDING)
        is_frames = folder.name == "IMG"
        # A folder with the user's code in it is their project, whatever else it holds.
        return (has_signs or is_frames or folder in named) and not any(folder.glob("*.py"))

    while (folder := default.parent.resolve()).name and is_recording(folder):
        default = Path(os.path.normpath(default.parent / ".." / f"{folder.name}-{default.name}"))
    return default


def check_output(target: Path, kind: Kind, inputs: Iterable[str | Path] = ()) -> None:
    """Fail before a long job, and not after it, if its result may not or could not be saved."""
    if target.is_dir():
        raise InputError(f"{target} is a folder; give a file name that ends in {kind.suffixes[0]}.")
    is_bare_and_free = not target.suffix and not target.exists()
    if target.suffix.lower() not in kind.suffixes and not is_bare_and_free:
        raise InputError(
            f"{target} is not a name for {kind.noun}, which ends in {kind.suffixes[0]}. "
            "Nothing was written."
        )
    if target.exists() and any(Path(each).exists() and target.samefile(each) for each in inputs):
        raise InputError(f"{target} is an input of this command; give the result another name.")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=target.parent) as trial:
            trial.write(bytes(_USUAL_RESULT_BYTES))
    except OSError as error:
        raise InputError(f"Cannot write {target}: {error.strerror}.") from error


@dataclass
class Output:
    """Write to `scratch`. The other fields are settled when the block ends."""

    scratch: Path
    path: Path
    remark: str = ""

    def describe(self) -> str:
        return f"Wrote {self.path}. {self.remark}".strip()


@contextmanager
def write_output(target: Path, companions: Sequence[str] = ()) -> Iterator[Output]:
    """The result appears whole or not at all, and what was there is kept as NAME.N.EXT.

    `companions` are the endings of files that belong with the earlier one, as in NAME-loss.png.
    """
    with scratch_file(target) as scratch:
        yield (output := Output(scratch, target))
    kept = _free_name(target, "", companions)
    try:
        _keep_and_replace(target, kept, scratch)
    except OSError as error:  # Windows does not replace a file that is open.
        with contextlib.suppress(OSError):
            kept.chmod(0o600)  # Nor does it delete one that is read-only.
            kept.unlink()
        output.path = scratch.rename(_free_name(target, "-new", companions))
        output.remark = (
            f"{target} is unchanged, since it cannot be replaced ({error.strerror or error}). "
            "Is it open in another program?"
        )
        return
    if kept.exists():
        output.remark = f"The earlier one is kept as {kept}."
        for ending in companions:
            with contextlib.suppress(OSError):
                target.with_name(target.stem + ending).rename(kept.with_name(kept.stem + ending))


def unused_folder(usual: Path) -> Path:
    return _free_name(usual, "", ()) if usual.exists() else usual


def _keep_and_replace(target: Path, kept: Path, scratch: Path) -> None:
    """It is copied, not moved, so that there is no moment without a file at `target`."""
    if target.exists():
        if not filecmp.cmp(scratch, target, shallow=False):
            with atomic_write(kept) as copy:
                shutil.copyfile(target, copy)
        with contextlib.suppress(OSError):  # A memory stick may have no modes.
            shutil.copymode(target, scratch)
            shutil.copystat(target, kept)
    scratch.replace(target)


def _free_name(target: Path, mark: str, companions: Sequence[str]) -> Path:
    stems = (f"{target.stem}{mark}.{number}" for number in itertools.count(1))
    endings = (target.suffix, *companions)
    free = next(
        stem
        for stem in stems
        if not any(os.path.lexists(target.with_name(stem + ending)) for ending in endings)
    )
    return target.with_name(free + target.suffix)
