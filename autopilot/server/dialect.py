"""python-socketio, taught the simulator's dialect beside the standard one.

The simulator asks for Engine.IO 4 but speaks 3: it never connects to the namespace, and it sends
pings of its own. This relies on undocumented attributes, so requirements.txt caps the versions.
"""

from collections.abc import Callable
from typing import Any

import socketio
from engineio import packet

from autopilot.server import framing, transport

_NUDGE_AFTER_S = 1.0
_MOST_UNREAD_REPLIES = 1000
_TELEMETRY_START = '2["telemetry"'


class SimulatorSocketIO(socketio.Server):  # type: ignore[misc]
    def __init__(self, warn: Callable[[str], None]) -> None:
        super().__init__(
            async_mode="eventlet",
            async_handlers=False,  # Replies must leave in the order of their telemetry.
            max_http_buffer_size=framing.MAX_MESSAGE_BYTES,
        )
        self.eio._async = {**self.eio._async, "websocket": transport.websocket_driver(warn)}
        for logger in (self.logger, self.eio.logger):
            logger.disabled = True

    def _handle_eio_connect(self, eio_sid: str, environ: dict[str, Any]) -> None:
        super()._handle_eio_connect(eio_sid, environ)
        connection = self.eio.sockets[eio_sid]
        standard_receive = connection.receive
        has_spoken = False

        def join_namespace() -> None:
            if self.manager.sid_from_eio_sid(eio_sid, "/") is None:
                self._handle_connect(eio_sid, "/", None)

        def nudge_if_silent() -> None:
            """It can miss its own start. A greeting to all would put a third frame in flight."""
            self.sleep(_NUDGE_AFTER_S)
            if not has_spoken and (sid := self.manager.sid_from_eio_sid(eio_sid, "/")):
                self.emit("manual", {}, to=sid)

        def receive(received: packet.Packet) -> None:
            nonlocal has_spoken
            if connection.queue.qsize() > _MOST_UNREAD_REPLIES:
                raise ConnectionAbortedError("the client does not read its replies")
            if received.packet_type == packet.PING:
                connection.send(packet.Packet(packet.PONG, received.data))
                join_namespace()
                self.start_background_task(nudge_if_silent)
                return
            if received.packet_type == packet.MESSAGE and str(received.data)[:1] == "2":
                has_spoken = True
                join_namespace()
            standard_receive(received)

        connection.receive = receive

    def _handle_eio_message(self, eio_sid: str, data: Any) -> None:
        if isinstance(data, str):  # Attachments that were promised but not sent would swallow it.
            self._binary_packet.pop(eio_sid, None)
        try:
            super()._handle_eio_message(eio_sid, data)
        except (ValueError, RecursionError):
            # Even broken JSON needs its reply, or the simulator never sends another frame.
            if isinstance(data, str) and data.startswith(_TELEMETRY_START):
                self._handle_event(eio_sid, "/", None, ["telemetry", "broken JSON"])
