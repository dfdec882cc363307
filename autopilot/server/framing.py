"""WebSocket frames (RFC 6455), read in bulk. eventlet's own reader takes 4 ms for each image."""

import struct
from collections.abc import Callable

import numpy as np

CONTINUATION, TEXT, BINARY, CLOSE, PING, PONG = 0, 1, 2, 8, 9, 10
MAX_MESSAGE_BYTES = 1_000_000  # The simulator's are about 20,000.


class FramingError(ConnectionError):
    """The peer broke the protocol or a limit; the connection cannot go on."""


def _masked(payload: bytes, mask: bytes) -> bytes:
    key = np.frombuffer(mask * (len(payload) // 4 + 1), np.uint8, len(payload))
    return (np.frombuffer(payload, np.uint8) ^ key).tobytes()


def frame(opcode: int, payload: bytes, *, final: bool = True, mask: bytes = b"") -> bytes:
    first, masked = opcode | (0x80 if final else 0), 0x80 if mask else 0
    if len(payload) < 126:
        header = struct.pack("!BB", first, masked | len(payload))
    elif len(payload) < 2**16:
        header = struct.pack("!BBH", first, masked | 126, len(payload))
    else:
        header = struct.pack("!BBQ", first, masked | 127, len(payload))
    return header + mask + (_masked(payload, mask) if mask else payload)


class MessageReader:
    """Joins fragments into messages. `receive` is told whether it waits in mid-message."""

    def __init__(self, receive: Callable[[bool], bytes]) -> None:
        self._receive = receive
        self._buffer = bytearray()
        self._position = 0
        self._opcode = CONTINUATION
        # Payloads and their masks are gathered side by side, and XORed once at the end.
        self._payload, self._key = bytearray(), bytearray()

    def read(self) -> tuple[int, bytes]:
        """The next message or control frame, with its opcode."""
        while True:
            parsed = self._parse_frame()
            if parsed is None:
                del self._buffer[: self._position]
                self._position = 0
                received = self._receive(bool(self._buffer or self._opcode))
                if not received:
                    raise ConnectionResetError("the other side closed the connection")
                self._buffer += received
                continue
            first, mask, payload = parsed
            opcode = first & 0x7F  # With the reserved bits, which no agreed extension uses.
            if opcode in (CLOSE, PING, PONG) and len(payload) < 126:
                return opcode, _masked(bytes(payload), bytes(mask))
            if opcode not in ((CONTINUATION,) if self._opcode else (TEXT, BINARY)):
                raise FramingError(f"unexpected WebSocket frame type {opcode}")
            self._opcode = self._opcode or opcode
            self._payload += payload
            self._key += (mask * (len(payload) // 4 + 1))[: len(payload)]
            if first & 0x80:
                return self._finish_message()

    def _finish_message(self) -> tuple[int, bytes]:
        message = np.frombuffer(self._payload, np.uint8) ^ np.frombuffer(self._key, np.uint8)
        opcode, self._opcode = self._opcode, CONTINUATION
        self._payload, self._key = bytearray(), bytearray()
        return opcode, message.tobytes()

    def _parse_frame(self) -> tuple[int, bytearray, bytearray] | None:
        buffer, start = self._buffer, self._position
        if len(buffer) < start + 2:
            return None
        first, second = buffer[start], buffer[start + 1]
        length, mask_at = second & 0x7F, start + 2
        if length >= 126:
            mask_at += 2 if length == 126 else 8
            length = int.from_bytes(buffer[start + 2 : mask_at])
        if len(self._payload) + length > MAX_MESSAGE_BYTES:
            raise FramingError(f"a message is over the limit of {MAX_MESSAGE_BYTES:,} bytes")
        payload_at = mask_at + (4 if second & 0x80 else 0)
        if len(buffer) < payload_at + length:
            return None
        self._position = payload_at + length
        mask = buffer[mask_at:payload_at] or bytearray(4)
        return first, mask, buffer[payload_at : self._position]
