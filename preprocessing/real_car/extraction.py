"""Streams bags into a new recording, which appears whole or not at all."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from autopilot.preprocessing.errors import InputError
from autopilot.preprocessing.extras import import_extra
from autopilot.preprocessing.files import atomic_folder
from autopilot.preprocessing.frames import FrameError, jpeg_size
from autopilot.preprocessing.inputs import INPUTS
from autopilot.preprocessing.real_car.alignment import Stream, write_log
from autopilot.preprocessing.real_car.messages import SIGNALS, jpeg_of, scan_of
from autopilot.preprocessing.real_car.topics import choose_topics
from autopilot.preprocessing.recordings.driving_log import LOG_NAME
from autopilot.preprocessing.recordings.frame_names import stamp_from_ms
from autopilot.preprocessing.recordings.manifest import MANIFEST_NAME, Manifest

_PROGRESS_EVERY = 500


@dataclass(frozen=True)
class Extracted:
    rows: int
    frames_without_steering: int
    broken_images: int
    roles: tuple[str, ...]


def extract(
    bags: Sequence[Path],
    folder: Path,
    overrides: Mapping[str, str],
    on_progress: Callable[[float], None],
) -> Extracted:
    """`on_progress` is given the number of bags done, with a fraction for the present one."""
    for bag in bags:
        if not bag.is_file():
            raise InputError(f"There is no bag {bag}.")
    with atomic_folder(folder) as scratch:
        collector = _Collector(scratch)
        for done, bag in enumerate(dict.fromkeys(bags)):
            for role, time_ns, content, share in _contents(bag, overrides):
                collector.add(role, time_ns, content)
                if share:
                    on_progress(done + share)
        streams = collector.streams
        rows = write_log(scratch / LOG_NAME, streams)
        signals = tuple(name for name in INPUTS if name == "speed" or name in streams)
        manifest = Manifest.of_real_car(collector.frame_size, signals)
        (scratch / MANIFEST_NAME).write_text(manifest.to_json(), encoding="utf-8")
    return Extracted(
        rows, len(streams["center"].files) - rows, collector.broken_images, tuple(streams)
    )


@contextmanager
def _damage_explained(bag: Path) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # Damage surfaces as whatever the parser or decompressor hits.
        raise InputError(f"{bag} is damaged, cut off or not a ROS 1 bag: {error}") from error


def _contents(bag: Path, overrides: Mapping[str, str]) -> Iterator[tuple[str, int, Any, float]]:
    """Each message's role, time and content, and now and then the share that has been read."""
    rosbag1, typesys = (import_extra(f"rosbags.{name}", "bags") for name in ("rosbag1", "typesys"))
    with _damage_explained(bag), rosbag1.Reader(bag) as reader:
        try:
            roles = choose_topics(
                {each.topic: each.msgtype for each in reader.connections}, overrides
            )
        except InputError as error:
            raise InputError(f"{bag}: {error}") from error
        connections = [each for each in reader.connections if each.topic in roles]
        types = typesys.get_typestore(typesys.Stores.EMPTY)
        for each in connections:  # The layouts changed over the years, so use the bag's own.
            types.register(typesys.get_types_from_msg(each.msgdef.data, each.msgtype))
        total = sum(each.msgcount for each in connections)
        for number, (connection, logged_ns, raw) in enumerate(reader.messages(connections)):
            role, message = roles[connection.topic], types.deserialize_ros1(raw, connection.msgtype)
            stamp = message.header.stamp
            read = SIGNALS.get(role, scan_of if role == "lidar" else jpeg_of)
            share = 0 if number % _PROGRESS_EVERY else number / total
            yield role, stamp.sec * 10**9 + stamp.nanosec or logged_ns, read(message), share


class _Collector:
    def __init__(self, folder: Path) -> None:
        self._folder = str(folder)
        self.streams: dict[str, Stream] = defaultdict(Stream)
        self.frame_size, self.broken_images = (0, 0), 0
        for name in ("IMG", "lidar"):
            (folder / name).mkdir()

    def add(self, role: str, time_ns: int, content: Any) -> None:
        if role in SIGNALS:
            self.streams[role].values.extend(content)
        elif not self._save(role, time_ns, content):
            return
        self.streams[role].times_ns.append(time_ns)

    def _save(self, role: str, time_ns: int, content: bytes) -> bool:
        stamp = stamp_from_ms(time_ns // 10**6)
        name = f"lidar/{stamp}.npy" if role == "lidar" else f"IMG/{role}_{stamp}.jpg"
        try:
            size = None if role == "lidar" else jpeg_size(content)
            with open(f"{self._folder}/{name}", "xb") as file:
                file.write(content)
        except FrameError:
            self.broken_images += 1
            return False
        except FileExistsError:  # Bags that overlap hold the same message twice.
            return False
        if role == "center" and size:
            self.frame_size = size
        self.streams[role].files.append(name)
        return True
