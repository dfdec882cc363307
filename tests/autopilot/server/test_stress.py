"""Many, slow and vanishing clients beside a live one, all on loopback."""

import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from autopilot.preprocessing.recordings.reader import read_recording
from autopilot.server.client import fragments, telemetry_message
from autopilot.server.transport import MAX_CONNECTIONS
from tests.support.commands import SHIPPED_MODEL, Server, ask, wait_until
from tests.support.data import road_jpeg


def test_eight_simulators_each_get_their_own_replies(server):
    def drive(number):
        jpeg, speed_mph = road_jpeg(number % 2 * 4 - 2), (3, 29)[number // 4]
        with server.connect() as client:
            return {(s > 0, t > 0) for s, t in (ask(client, jpeg, speed_mph) for _ in range(20))}

    road_jpeg(-2), road_jpeg(2)
    with ThreadPoolExecutor(8) as cars:
        assert list(cars.map(drive, range(8))) == [{(n % 2 == 0, n < 4)} for n in range(8)]


def test_silent_slow_and_half_closed_clients_do_not_hold_up_a_live_one(server):
    message = fragments(telemetry_message(road_jpeg(), 10))
    with (
        socket.create_connection(("127.0.0.1", server.port)) as half_a_request,
        server.connect(),
        server.connect() as slow,
        server.connect() as half_closed,
        server.connect() as live,
    ):
        half_a_request.sendall(b"GET /socket.io/?EIO=4")
        half_closed.send_fragments(message[:3])
        half_closed.socket.shutdown(socket.SHUT_WR)
        for fragment in message:
            slow.send_fragments([fragment])
            assert ask(live, road_jpeg(2))[0] < 0
        assert any(slow.receive_event()[0] == "steer" for _ in range(2))


def test_connections_past_the_limit_are_refused_until_others_go(tmp_path):
    def can_drive():
        try:
            with server.connect() as client:
                return ask(client, road_jpeg())
        except ConnectionError:
            return None

    with Server(SHIPPED_MODEL, cwd=tmp_path) as server:
        with ExitStack() as held:
            for _ in range(MAX_CONNECTIONS):
                held.enter_context(server.connect())
            with pytest.raises(ConnectionError):
                server.connect()
        wait_until(can_drive)
        assert all(can_drive() for _ in range(MAX_CONNECTIONS + 20))


def test_a_killed_server_leaves_a_recording_that_reads(tmp_path):
    jpegs = [road_jpeg(-2), road_jpeg(2)] * 150
    with Server(SHIPPED_MODEL, "run", cwd=tmp_path) as server, server.connect() as client:
        for jpeg in jpegs:
            ask(client, jpeg)
        server.process.kill()
    run = read_recording(tmp_path / "run")
    assert len(run) > 100
    assert [run.jpeg(row) for row in range(len(run))] == jpegs[: len(run)]
