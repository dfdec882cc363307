"""A client that frames its messages exactly as the simulator's does, faults included."""

import base64
import json
import os
import socket
import time
from typing import Any

from autopilot.server import framing

FRAGMENT_BYTES = 1016
PING_EVERY_S = 25.0


def telemetry_message(
    jpeg: bytes, speed_mph: float, steering: float = 0.0, throttle: float = 0.0
) -> str:
    return (
        f'42["telemetry",{{"steering_angle":"{25 * steering:.4f}","throttle":"{throttle:.4f}",'
        f'"speed":"{speed_mph:.4f}","image":"{base64.b64encode(jpeg).decode()}"}}]'
    )


def fragments(message: str) -> list[bytes]:
    data = message.encode()
    return [
        framing.frame(
            framing.CONTINUATION if start else framing.TEXT,
            data[start : start + FRAGMENT_BYTES],
            final=start + FRAGMENT_BYTES >= len(data),
            mask=os.urandom(4),
        )
        for start in range(0, len(data) or 1, FRAGMENT_BYTES)
    ]


class SimulatorClient:
    """No Origin, no namespace connect, pings of its own, and small writes with Nagle on."""

    def __init__(self, host: str, port: int, timeout_s: float = 10.0) -> None:
        self.socket = socket.create_connection((host, port), timeout_s)
        self._reader = framing.MessageReader(lambda _: self.socket.recv(65536))
        try:
            self._upgrade(f"[{host}]:{port}" if ":" in host else f"{host}:{port}")
            self._ping()
        except OSError:
            self.socket.close()
            raise

    def _upgrade(self, address: str) -> None:
        self.socket.sendall(
            "GET /socket.io/?EIO=4&transport=websocket HTTP/1.1\r\n"
            "User-Agent: websocket-sharp/1.0\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
            f"Host: {address}\r\nSec-WebSocket-Key: {base64.b64encode(os.urandom(16)).decode()}\r\n"
            "Sec-WebSocket-Version: 13\r\n\r\n".encode()
        )
        with self.socket.makefile("rb", buffering=0) as response:
            status = response.readline(200).decode(errors="replace").strip()
            if " 101 " not in f"{status} ":
                raise ConnectionError(f"the server answered {status!r}")
            while response.readline(1000).strip():
                pass

    def _ping(self) -> None:
        self._pinged_s = time.monotonic()
        self.send("2")

    def send(self, message: str) -> None:
        self.send_fragments(fragments(message))

    def send_fragments(self, frames: list[bytes]) -> None:
        for frame in frames:
            self.socket.sendall(frame)

    def receive_packet(self) -> str:
        while True:
            opcode, payload = self._reader.read()
            if opcode == framing.TEXT:
                return payload.decode(errors="replace")
            if opcode == framing.CLOSE:
                raise ConnectionResetError("the server closed the connection")

    def receive_event(self) -> tuple[str, Any]:
        """The next event's name and data, keeping up the pings meanwhile."""
        while True:
            packet = self.receive_packet()
            if time.monotonic() - self._pinged_s > PING_EVERY_S:
                self._ping()
            if packet == "2":
                self.send("3")
            elif packet.startswith("42"):
                event = json.loads(packet[2:])
                return event[0], event[1] if len(event) > 1 else None

    def __enter__(self) -> "SimulatorClient":
        return self

    def __exit__(self, *_: object) -> None:
        with self.socket:
            try:
                self.send("41")
                self.send("1")
            except OSError:
                return  # The server went first.
