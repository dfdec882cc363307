"""drive.py over a long run on loopback: are replies or frames lost, and does memory grow?

Usage: python -m benchmarks.endurance TRACK [FRAMES]
"""

import itertools
import sys
import tempfile
from pathlib import Path

import psutil

from autopilot.preprocessing.recordings.reader import read_recording
from autopilot.server.client import fragments, telemetry_message
from benchmarks.measuring import ROOT
from tests.support.commands import Server, read_steer

_RECONNECTS = 1000


def main(track: str, frames: str = "200000") -> None:
    source, count = read_recording(track, slice(300)), int(frames)
    jpegs = dict.fromkeys(source.jpeg(row) for row in range(len(source)))
    messages = itertools.cycle([fragments(telemetry_message(jpeg, 15)) for jpeg in jpegs])
    with tempfile.TemporaryDirectory() as folder:
        with Server(ROOT / "model.h5", "run", cwd=folder) as server:

            def report(moment: str) -> None:
                print(
                    f"{moment}: {psutil.Process(server.process.pid).memory_info().rss / 1e6:.0f} MB"
                )

            with server.connect() as client:
                client.send_fragments(next(messages))  # Two in flight, as from the simulator.
                for number in range(1, count + 1):
                    if number < count:
                        client.send_fragments(next(messages))
                    read_steer(client)
                    if number % (count // 4) == 0:
                        report(f"{number} replies")
            for _ in range(_RECONNECTS):
                with server.connect() as client:
                    client.send_fragments(next(messages))
                    read_steer(client)
            report(f"{_RECONNECTS} reconnects")
        run = read_recording(Path(folder, "run"))
        print(f"sent {count + _RECONNECTS}, recorded {len(run)}, unreadable {len(run.skipped)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
