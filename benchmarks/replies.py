"""Round trip, start-up and memory of drive.py beside the course's server, on real frames.

Usage: python -m benchmarks.replies TRACK
"""

import itertools
import socket
import subprocess
import sys
import sysconfig
import tempfile
import time
import venv
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import psutil

from autopilot.cli.output import print_table
from autopilot.preprocessing.recordings.reader import read_recording
from autopilot.server.client import SimulatorClient, fragments, telemetry_message
from benchmarks.measuring import ROOT

_ROUNDS = 5  # Servers take turns, so that a busy moment of the machine falls on all alike.
_WARM_UP = 5
_OLD_PACKAGES = ("python-socketio==4.6.1", "python-engineio==3.13.2")
_SAVE_PILOTNET = """
import sys
from autopilot.model.networks import build_network
from autopilot.model.recipes import RECIPES
build_network(RECIPES["nvidia"]).save(sys.argv[1])
"""
_POLLING_VIEWER = """
import json, sys, time, urllib.request
seen = 0
while True:
    seen = json.load(urllib.request.urlopen(f"http://127.0.0.1:{sys.argv[1]}/state?after={seen}"))["latest"]
    time.sleep(0.08)
"""


@dataclass
class Contender:
    name: str
    command: Sequence[str | Path]  # "PORT" stands for the port.
    frames_per_round: int
    nagle: bool = True
    viewer: str | None = None
    port: int = 0
    ready_s: float = 0
    round_trips_s: list[float] = field(default_factory=list)


def _old_python(folder: Path) -> Path:
    """An environment with the 2020 Socket.IO, which borrows everything else from this one."""
    venv.create(folder, with_pip=True)
    paths = sysconfig.get_paths("venv", vars={"base": folder, "platbase": folder})
    python = Path(paths["scripts"], "python")
    subprocess.run([python, "-m", "pip", "install", "-q", *_OLD_PACKAGES], check=True)
    Path(paths["purelib"], "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    return python


@contextmanager
def _running(command: Sequence[str | Path]) -> Iterator[psutil.Process]:
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            yield psutil.Process(process.pid)
        finally:
            process.terminate()


def _round_trip_s(client: SimulatorClient, message: list[bytes]) -> float:
    started_s = time.perf_counter()
    client.send_fragments(message)
    while client.receive_event()[0] != "steer":
        pass
    return time.perf_counter() - started_s


def _start(contender: Contender, message: list[bytes], stack: ExitStack) -> psutil.Process:
    """Ready means that the first frame has been answered."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        contender.port = probe.getsockname()[1]
    started_s = time.perf_counter()
    command = [str(contender.port) if part == "PORT" else part for part in contender.command]
    process = stack.enter_context(_running(command))
    while time.perf_counter() - started_s < 120:
        try:
            with SimulatorClient("127.0.0.1", contender.port, timeout_s=120) as client:
                _round_trip_s(client, message)
        except ConnectionRefusedError:
            time.sleep(0.01)
        else:
            contender.ready_s = time.perf_counter() - started_s
            return process
    raise SystemExit(f"{contender.name} did not start")


def _measure(contender: Contender, messages: list[list[bytes]]) -> None:
    with ExitStack() as stack:
        client = stack.enter_context(SimulatorClient("127.0.0.1", contender.port))
        client.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, not contender.nagle)
        _round_trip_s(client, messages[0])
        if contender.viewer == "polling":
            stack.enter_context(
                _running([sys.executable, "-c", _POLLING_VIEWER, str(contender.port)])
            )
        if contender.viewer == "stalled":
            stalled = stack.enter_context(socket.create_connection(("127.0.0.1", contender.port)))
            stalled.sendall(b"GET /state HTTP/1.1\r\nHost: localhost\r\n\r\n" * 500)
        time.sleep(0.7)
        chosen = itertools.islice(itertools.cycle(messages), _WARM_UP + contender.frames_per_round)
        contender.round_trips_s += [_round_trip_s(client, each) for each in chosen][_WARM_UP:]


def main(track: str) -> None:
    recording = read_recording(track, slice(500))
    messages = [
        fragments(telemetry_message(recording.jpeg(row), 15)) for row in range(len(recording))
    ]
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        pilotnet = folder / "pilotnet.h5"
        subprocess.run([sys.executable, "-c", _SAVE_PILOTNET, pilotnet], check=True, cwd=ROOT)
        course = (
            _old_python(folder / "old"),
            ROOT / "benchmarks" / "course_server.py",
            pilotnet,
            "PORT",
        )
        ours = sys.executable, ROOT / "drive.py", "--port", "PORT"
        shipped = *ours, ROOT / "model.h5"
        contenders = [
            Contender("the course's way", (*course, "keras"), 20),
            Contender("with LiteRT", (*course, "litert"), 20),
            Contender("with LiteRT, Nagle off", (*course, "litert"), 200, nagle=False),
            Contender("ours", shipped, 1000),
            Contender("ours, recording", (*shipped, folder / "run"), 1000),
            Contender("ours, dashboard open", shipped, 1000, viewer="polling"),
            Contender("ours, dashboard stalled", shipped, 1000, viewer="stalled"),
            Contender("ours, with their PilotNet", (*ours, pilotnet), 1000),
        ]
        for contender in (contenders[3], contenders[-1]):  # A model's first start fills the cache.
            with ExitStack() as first_start:
                _start(contender, messages[0], first_start)
        processes = [_start(contender, messages[0], stack) for contender in contenders]
        for _, contender in itertools.product(range(_ROUNDS), contenders):
            _measure(contender, messages)
        rows = [("server", "median ms", "99% ms", "ready s", "MB")]
        for contender, process in zip(contenders, processes, strict=True):
            median, slow = 1000 * np.percentile(contender.round_trips_s, (50, 99))
            megabytes = process.memory_info().rss / 1e6
            rows.append(
                (
                    contender.name,
                    f"{median:.2f}",
                    f"{slow:.2f}",
                    f"{contender.ready_s:.2f}",
                    f"{megabytes:.0f}",
                )
            )
    print_table(rows, text_columns=1)


if __name__ == "__main__":
    main(*sys.argv[1:])
