"""From what the user typed to its logs, and from a log's stale paths to its images."""

import itertools
import posixpath
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from autopilot.preprocessing.errors import InputError, try_each
from autopilot.preprocessing.real_car.logs import REAL_CAR_LOG_NAMES
from autopilot.preprocessing.recordings.driving_log import LOG_NAME
from autopilot.preprocessing.recordings.storage import Folder, Storage, Zip

RECORDINGS = Path("recordings")


class Files:
    """A storage's files by name. It is only listed once that is needed."""

    def __init__(self, storage: Storage) -> None:
        self.storage = storage

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        by_name = defaultdict(list)
        for name in self.storage.names():
            by_name[name.rpartition("/")[2].lower()].append(name)
        return by_name

    def named(self, file_name: str) -> list[str]:
        return self._by_name.get(file_name.lower(), [])

    def ending_in(self, ending: str | tuple[str, ...]) -> list[str]:
        """The shallowest first."""
        found = (n for key, names in self._by_name.items() if key.endswith(ending) for n in names)
        return sorted(found, key=lambda name: (name.count("/"), name))


@dataclass(frozen=True)
class Location:
    files: Files
    log: str

    @property
    def storage(self) -> Storage:
        return self.files.storage

    def __str__(self) -> str:
        return str(self.storage.path / self.log)

    def beside_log(self, name: str) -> str:
        return posixpath.join(posixpath.dirname(self.log), name)

    def find(self, written: str) -> str:
        """The stored name for a path in the log; the path itself if nothing matches.

        Logs hold paths from other machines, so images are matched by name, then by folder.
        """
        written = written.replace("\\", "/")
        matches = self.files.named(written.rpartition("/")[2])
        if len(matches) < 2:
            return matches[0] if matches else written
        home = self.beside_log("")

        def likeness(name: str) -> tuple[int, bool, int]:
            pairs = zip(name.split("/")[::-1], written.split("/")[::-1], strict=False)
            shared = itertools.takewhile(lambda pair: pair[0] == pair[1], pairs)
            return len(list(shared)), name.startswith(home), -len(name)

        return max(matches, key=likeness)


def locate_logs(track: str | Path) -> list[Location]:
    """A track is a folder, a zip or a log file, or the name of one under recordings/.

    A folder's logs are all those in it, in its zips, and in the zip of the same name beside it.
    """
    failures = []
    for place in (Path(track), RECORDINGS / track):
        if place.is_file() and place.suffix.lower() != ".zip":
            return [Location(Files(Folder(place.parent)), place.name)]
        found, failed = try_each(_logs_in, filter(Path.exists, (place, Path(f"{place}.zip"))))
        if found:
            return list(itertools.chain(*found))
        failures += failed
    if failures:
        raise failures[0]
    folder = RECORDINGS / Path(track).name
    raise InputError(
        f"There is no track {str(track)!r}. To record one, open the simulator's Training Mode, "
        f"press R, choose the folder {folder}, press R again and drive a few laps. Or put "
        f"Udacity's sample there, unpacked or as {folder}.zip. "
        "To try `train` or `evaluate` with no data, use `--tracks practice`."
    )


def _logs_in(path: Path) -> list[Location]:
    files = Files(Zip(path) if path.is_file() else Folder(path))
    logs = [name for name in files.ending_in(LOG_NAME) if name in files.named(LOG_NAME)]
    if not logs:
        logs = files.ending_in(REAL_CAR_LOG_NAMES) or files.ending_in(".csv")
        logs = [name for name in logs if name.count("/") == logs[0].count("/")]
        if len(logs) > 1:
            names = ", ".join(logs[:5])
            raise InputError(f"{path} holds several logs ({names}); name those to use.")
    zips = [path / name for name in files.ending_in(".zip")] if path.is_dir() else []
    zipped, failures = try_each(_logs_in, zips)
    locations = [Location(files, name) for name in logs]
    locations += [
        each for each in itertools.chain(*zipped) if not logs or each.log.endswith(LOG_NAME)
    ]
    if locations:
        return locations
    if failures:
        raise failures[0]
    raise InputError(
        f"{path} holds no {LOG_NAME}. The simulator writes it, beside the IMG folder, "
        "once you stop recording and it has replayed the laps."
    )


def other_logs(track: str | Path, locations: list[Location]) -> list[Location]:
    """Files such as driving_log_2.csv. They may be more driving, or a script's leftovers."""
    if Path(track).suffix.lower() == ".csv":
        return []
    files = locations[0].files
    names = (name for name in files.ending_in(".csv") if "driv" in posixpath.basename(name).lower())
    return [each for name in names if (each := Location(files, name)) not in locations]
