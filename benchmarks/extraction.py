"""`autopilot extract` on a generated bag, beside reading it with rosbags and writing the bytes.

Usage: python -m benchmarks.extraction GIGABYTES

A disk's speed wanders, so the two take turns, and each one's median is given.
"""

import os
import shutil
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import numpy as np
from rosbags.highlevel import AnyReader

from autopilot.preprocessing.frames import encode_frame
from benchmarks.measuring import run_command
from tests.support.bags import wall_packets, write_bag

_TURNS = 5


def _clear(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    if hasattr(os, "sync"):  # Or one run pays for another's writing.
        os.sync()


def _read_and_write_s(bag: Path, folder: Path) -> float:
    started_s = time.perf_counter()
    folder.mkdir()
    with AnyReader([bag]) as reader:
        for number, (connection, _, raw) in enumerate(reader.messages()):
            message = reader.deserialize(raw, connection.msgtype)
            if hasattr(message, "data") or hasattr(message, "packets"):
                (folder / str(number)).write_bytes(getattr(message, "data", raw))
    return time.perf_counter() - started_s


def main(gigabytes: str) -> None:
    noise = np.random.default_rng(0).integers(105, 135, (480, 640, 3), np.uint8)
    jpeg, packets = encode_frame(noise), wall_packets(10)
    bytes_per_s = 60 * len(jpeg) + 10 * 1214 * len(packets)
    with tempfile.TemporaryDirectory() as name:
        folder, seconds = Path(name), round(float(gigabytes) * 1e9 / bytes_per_s)
        bag = write_bag(folder / "drive.bag", seconds, packets=packets, jpeg_at=lambda _: jpeg)
        print(f"{bag.stat().st_size / 1e9:.1f} GB, {seconds} s of driving")
        output, baselines_s, costs = folder / "output", [], []
        for _ in range(_TURNS):
            _clear(output)
            baselines_s.append(_read_and_write_s(bag, output))
            _clear(output)
            costs.append(run_command("extract", bag, "-o", output, cwd=folder))
    ours_s, peak_mb = median(each.seconds for each in costs), max(each.peak_mb for each in costs)
    print(f"rosbags alone, already imported: {median(baselines_s):.1f} s")
    print(f"extract, with its start-up: {ours_s:.1f} s, {peak_mb:.0f} MB")
    print(f"ratio: {ours_s / median(baselines_s):.2f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
