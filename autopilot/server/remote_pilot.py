"""Any server's pilot, reached as the simulator reaches it."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from autopilot.driving.pilot import Command, Telemetry
from autopilot.preprocessing.errors import InputError
from autopilot.preprocessing.geometry.car import MPS_PER_MPH
from autopilot.server.client import SimulatorClient, telemetry_message

_IN_FLIGHT = 2


class RemotePilot:
    """As in the simulator: two messages in flight, and one more for each that arrives."""

    def __init__(self, client: SimulatorClient) -> None:
        self._client, self._owed, self._command = client, _IN_FLIGHT, Command(0.0, 0.0)

    def drive(self, telemetry: Telemetry) -> Command:
        jpeg, speed_mph = telemetry.jpeg, (telemetry.speed_mps or 0) / MPS_PER_MPH
        for _ in range(self._owed):
            self._client.send(
                telemetry_message(jpeg, speed_mph, telemetry.steering, telemetry.throttle)
            )
        event, data = self._client.receive_event()
        self._owed = event in ("steer", "manual")
        if event == "steer":
            self._command = Command(*_read_command(data))
        return self._command


@contextmanager
def remote_pilot(host: str, port: int) -> Iterator[RemotePilot]:
    try:
        with SimulatorClient(host, port) as client:
            yield RemotePilot(client)
    except TimeoutError as error:
        raise InputError(
            "The server stopped answering. Stock python-socketio 5 ignores the simulator this way."
        ) from error
    except (OSError, ValueError) as error:
        raise InputError(
            f"No server to drive with at {host}:{port} ({error}). Is drive.py running?"
        ) from error


def _read_command(data: Any) -> tuple[float, float]:
    try:
        texts = data["steering_angle"], data["throttle"]
        steering, throttle = map(float, texts)
        if all(isinstance(text, str) for text in texts) and math.isfinite(steering + throttle):
            return steering, throttle
    except (KeyError, TypeError, ValueError):
        pass
    raise InputError(
        f"The simulator would stall on the reply {str(data)[:80]}: "
        "steering_angle and throttle must be finite numbers, sent as strings."
    )
