"""From what the user typed to a log, and from the log's stale paths to its images."""

import itertools
import posixpath
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from preprocessing.errors import InputError
from preprocessing.recordings.driving_log import LOG_NAME
from preprocessing.recordings.real_car_logs import REAL_CAR_LOG_NAMES
from preprocessing.recordings.storage import Folder, Storage, Zip

RECORDINGS = Path("recordings")


@dataclass(frozen=True)
class Location:
    storage: Storage
    log: str
    names: list[str]

    def __str__(self) -> str:
        return str(self.storage.path / self.log)

    def beside_log(self, name: str) -> str:
        return posixpath.join(posixpath.dirname(self.log), name)


def locate_track(track: str | Path) -> Location:
    """A track is a folder, a zip or a log file, or the name of one under recordings/."""
    candidates = [
        Path(track),
        RECORDINGS / track,
        Path(f"{track}.zip"),
        RECORDINGS / f"{track}.zip",
    ]
    failures = []
    for path in filter(Path.exists, candidates):
        try:
            return _locate_log(path)
        except InputError as error:
            failures.append(error)
    if failures:
        raise failures[0]
    folder = RECORDINGS / Path(track).name
    raise InputError(
        f"There is no track {str(track)!r}. To record one, open the simulator's Training Mode, "
        f"press R, choose the folder {folder}, press R again and drive a few laps. Or put "
        f"Udacity's sample there, unpacked or as {folder}.zip. `--tracks practice` needs no data."
    )


def _locate_log(path: Path) -> Location:
    is_zip = path.is_file() and path.suffix.lower() == ".zip"
    if path.is_file() and not is_zip:
        folder = Folder(path.parent)
        return Location(folder, path.name, folder.names())
    storage: Storage = Zip(path) if is_zip else Folder(path)
    names = storage.names()
    logs = [name for name in names if posixpath.basename(name).lower() == LOG_NAME]
    for ending in (REAL_CAR_LOG_NAMES, ".csv"):
        logs = logs or [name for name in names if name.lower().endswith(ending)]
    if not logs:
        zips = [name for name in names if name.lower().endswith(".zip")]
        if len(zips) == 1 and not is_zip:
            return _locate_log(path / zips[0])
        raise InputError(
            f"{path} holds no {LOG_NAME}. The simulator writes it, beside the IMG folder, "
            "once you stop recording and it has replayed the laps."
        )
    depth = min(name.count("/") for name in logs)
    logs = sorted(name for name in logs if name.count("/") == depth)
    if len(logs) > 1:
        raise InputError(f"{path} holds several logs ({', '.join(logs[:5])}); name those to use.")
    return Location(storage, logs[0], names)


class ImageFinder:
    """Logs hold paths from other machines, so images are matched by name, then by folder."""

    def __init__(self, location: Location) -> None:
        self._location = location
        self._by_name: dict[str, list[str]] = defaultdict(list)
        for name in location.names:
            self._by_name[name.rpartition("/")[2].lower()].append(name)

    def find(self, written: str) -> str:
        """The stored name for a path in the log; the path itself if nothing matches."""
        written = written.replace("\\", "/")
        matches = self._by_name.get(written.rpartition("/")[2].lower())
        if not matches:
            return written
        if len(matches) == 1:
            return matches[0]
        home = self._location.beside_log("")

        def likeness(name: str) -> tuple[int, bool, int]:
            pairs = zip(name.split("/")[::-1], written.split("/")[::-1], strict=False)
            shared = itertools.takewhile(lambda pair: pair[0] == pair[1], pairs)
            return len(list(shared)), name.startswith(home), -len(name)

        return max(matches, key=likeness)
