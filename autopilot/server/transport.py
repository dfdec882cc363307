"""The only module that touches eventlet. Nothing in the standard library is monkey-patched."""

import errno
import os
import socket
import warnings
from collections.abc import Callable
from typing import Any

from autopilot.preprocessing.errors import InputError
from autopilot.server import framing

os.environ.setdefault("EVENTLET_NO_GREENDNS", "yes")  # Spares importing a DNS library.
with warnings.catch_warnings():
    warnings.simplefilter("ignore")  # eventlet announces its bug-fix mode on import.
    import eventlet
    import eventlet.greenio
    import eventlet.wsgi
    from engineio.async_drivers.eventlet import WebSocketWSGI

MAX_CONNECTIONS = 256  # Each visit to the simulator's menu leaves one open.
_IDLE_TIMEOUT_S = 60
_UNASKED_PONG = framing.frame(framing.PONG, b"")
_ENGINEIO_PACKET_TYPES = tuple(b"%d" % number for number in range(7))

sleep: Callable[[float], None] = eventlet.sleep


class FastWebSocket:
    """eventlet's websocket, as Engine.IO uses it, with a faster reader."""

    def __init__(self, websocket: Any, warn: Callable[[str], None]) -> None:
        self.socket = websocket.socket
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.send, self.close = websocket.send, websocket.close
        self._send_frame, self._warn = websocket._send, warn
        self._reader = framing.MessageReader(self._receive)

    def _receive(self, in_mid_message: bool) -> bytes:
        if in_mid_message:
            try:
                return bytes(self.socket.fd.recv(65536))
            except BlockingIOError:
                # The simulator holds back its next fragment until the last is acknowledged (Nagle),
                # and our system delays that by 40 ms unless it has something to send. This does
                # what TCP_QUICKACK does, on every system.
                self._send_frame(_UNASKED_PONG)
        return bytes(self.socket.recv(65536))

    def wait(self) -> str | bytes | None:
        """The next message, or None when the connection is over."""
        while True:
            try:
                opcode, payload = self._reader.read()
            except framing.FramingError as error:
                self._warn(f"Closed a connection: {error}.")
                return None
            if opcode == framing.TEXT and payload.startswith(_ENGINEIO_PACKET_TYPES):
                return payload.decode(errors="replace")
            if opcode == framing.BINARY:
                return payload
            if opcode == framing.CLOSE:
                return None
            if opcode == framing.PING:
                self._send_frame(framing.frame(framing.PONG, payload))
            sleep(0)


def websocket_driver(warn: Callable[[str], None]) -> Callable[[Any, Any], Any]:
    """What Engine.IO calls to turn a request into a websocket."""

    def driver(handler: Any, server: Any) -> Any:
        upgrade = WebSocketWSGI(lambda websocket: handler(FastWebSocket(websocket, warn)), server)
        upgrade.support_legacy_versions = False

        def without_compression(environ: dict[str, Any], start_response: Any) -> Any:
            environ.pop("HTTP_SEC_WEBSOCKET_EXTENSIONS", None)
            return upgrade(environ, start_response)

        return without_compression

    return driver


def listen(host: str, port: int) -> socket.socket:
    """eventlet.listen would share a busy port in silence."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise InputError(
                f"Port {port} is in use, probably by another drive.py. Stop that, or pass --port."
            ) from error
        raise InputError(f"Cannot listen on {host}, port {port}: {error.strerror}.") from error


def serve(listener: socket.socket, application: Any, keep_going: Callable[[], bool]) -> None:
    """Serve a WSGI application, asking ten times a second whether to go on."""

    open_connections: set[object] = set()

    class CountedConnection(eventlet.wsgi.HttpProtocol):  # type: ignore[misc]
        def handle(self) -> None:
            if len(open_connections) >= MAX_CONNECTIONS:
                self.wfile.write(b"HTTP/1.1 503 Too many connections\r\nContent-Length: 0\r\n\r\n")
                return
            open_connections.add(self)
            try:
                super().handle()
            finally:
                open_connections.discard(self)

    server = eventlet.spawn(
        eventlet.wsgi.server,
        eventlet.greenio.GreenSocket(listener),
        application,
        log=_Silence(),
        log_output=False,
        debug=False,
        protocol=CountedConnection,
        socket_timeout=_IDLE_TIMEOUT_S,
    )
    while keep_going() and not server.dead:
        sleep(0.1)


class _Silence:
    def write(self, _: str) -> None:
        """eventlet logs each start, and each client that hangs up."""
