"""Laps of the practice track, as a real-time client of a server."""

import math
import time
from collections.abc import Callable
from typing import Any

from autopilot.preprocessing.errors import InputError
from autopilot.server.client import SimulatorClient, telemetry_message
from autopilot.worlds.practice.world import Result, World

MESSAGES_PER_S = 30.0
_IN_FLIGHT = 2


def drive_over_socket(
    world: World,
    address: tuple[str, int],
    laps: float = 1,
    rate_hz: float = MESSAGES_PER_S,
    keep_going: Callable[[], bool] = lambda: True,
) -> Result:
    """As the simulator does: two messages in flight, and one more for each that arrives."""
    try:
        with SimulatorClient(*address) as client:
            started_s = due_s = time.perf_counter()
            owed = _IN_FLIGHT
            while not world.is_over(laps) and keep_going():
                car = world.vehicle
                for _ in range(owed):
                    pedal = max(car.throttle, 0)
                    client.send(
                        telemetry_message(world.jpeg(), world.speed_mph, car.steering, pedal)
                    )
                event, data = client.receive_event()
                owed = event in ("steer", "manual")
                world.advance_to(time.perf_counter() - started_s)
                if event == "steer":
                    world.command(*_read_command(data))
                due_s = max(due_s + 1 / rate_hz, time.perf_counter())
                time.sleep(max(due_s - time.perf_counter(), 0))
                world.advance_to(time.perf_counter() - started_s)
    except TimeoutError as error:
        raise InputError(
            "The server stopped answering. Stock python-socketio 5 ignores the simulator this way."
        ) from error
    except (OSError, ValueError) as error:
        raise InputError(
            f"No server to drive with at {address[0]}:{address[1]} ({error}). Is drive.py running?"
        ) from error
    return world.result()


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
