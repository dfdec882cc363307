"""`autopilot extract` on a generated bag, beside reading it with rosbags and writing the bytes.

Usage: python -m benchmarks.extraction GIGABYTES
"""

import os
import shutil
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from rosbags.highlevel import AnyReader

from benchmarks.measuring import run_command
from preprocessing.frames import encode_frame
from tests.support.bags import wall_packets, write_bag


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
        flush_to_disk = getattr(os, "sync", lambda: None)  # Or one run pays for another's writing.
        flush_to_disk()
        baseline_s = _read_and_write_s(bag, folder / "plain")
        shutil.rmtree(folder / "plain")
        flush_to_disk()
        ours = run_command("extract", bag, "-o", "extracted", cwd=folder)
        print(f"{bag.stat().st_size / 1e9:.1f} GB, {seconds} s: rosbags alone {baseline_s:.1f} s")
    print(f"extract, with its start-up: {ours.seconds:.1f} s, {ours.peak_mb:.0f} MB")


if __name__ == "__main__":
    main(*sys.argv[1:])
