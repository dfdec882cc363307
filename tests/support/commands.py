"""Runs the product as users do."""

import json
import os
import re
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

from autopilot.cli.main import main
from autopilot.server.client import SimulatorClient, telemetry_message

ROOT = Path(__file__).parents[2]
SHIPPED_MODEL = ROOT / "model.h5"
SAMPLES = ROOT.parent / "shared" / "samples"
WINDOWS = sys.platform == "win32"


def autopilot(*arguments):
    """A command in this process, which spares starting TensorFlow again. Returns its status."""
    return main(list(map(str, arguments)))


def json_lines(capsys):
    return [json.loads(line) for line in capsys.readouterr().out.splitlines()]


def wait_until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return result


class Script:
    """One of the top-level scripts, or with "-m" a module, in a process of its own."""

    def __init__(self, name, *arguments, cwd, python_options=(), launcher=()):
        script = name if name == "-m" else ROOT / name
        self.process = subprocess.Popen(
            [*launcher, sys.executable, *python_options, script, *map(str, arguments)],
            cwd=cwd,
            env=os.environ | {"PYTHONPATH": str(ROOT)},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            creationflags=subprocess.CREATE_NEW_PROCESS_GROUP if WINDOWS else 0,
        )
        self._lines = []
        self._reader = threading.Thread(target=lambda: self._lines.extend(self.process.stdout))
        self._reader.start()

    @property
    def output(self):
        return "".join(self._lines)

    def wait_for(self, pattern, seconds=120):
        wait_until(lambda: re.search(pattern, self.output) or not self._reader.is_alive(), seconds)
        found = re.search(pattern, self.output)
        assert found, self.output
        return found

    def finish(self, seconds=120):
        self.process.wait(seconds)
        self._reader.join()
        assert "Traceback" not in self.output, self.output
        return self.process.returncode

    def interrupt(self):
        self.process.send_signal(signal.CTRL_BREAK_EVENT if WINDOWS else signal.SIGINT)
        return self.finish()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        try:
            self.interrupt()
        finally:
            self.process.kill()
            self.process.stdout.close()


class Server(Script):
    def __init__(self, *arguments, **options):
        super().__init__("drive.py", *arguments, "--port", 0, **options)
        self.port = int(self.wait_for(r"http://127.0.0.1:(\d+)/")[1])
        self.url = f"http://127.0.0.1:{self.port}"

    def connect(self, timeout_s=10):
        return SimulatorClient("127.0.0.1", self.port, timeout_s)


def ask(client, jpeg, speed_mph=10.0):
    """One frame's steering and throttle."""
    client.send(telemetry_message(jpeg, speed_mph))
    return read_steer(client)


def read_steer(client):
    event, data = client.receive_event()
    assert event == "steer"
    # Only this form reads the same in every locale.
    assert all(re.fullmatch(r"-?\d+E-4", value) for value in data.values())
    command = float(data["steering_angle"]), float(data["throttle"])
    assert max(map(abs, command)) <= 1
    return command
