"""The simulator's protocol, over a real socket to drive.py."""

import base64
import json
import queue
import socket

import numpy as np
import pytest
import requests
import socketio
import websocket
from hypothesis import given
from hypothesis import strategies as st

from autopilot.preprocessing.frames import decode_frame, encode_frame
from autopilot.server import framing
from autopilot.server.client import fragments, telemetry_message
from autopilot.server.wire import read_telemetry
from tests.support.commands import SAMPLES, ask, read_steer
from tests.support.data import road_jpeg


def telemetry(**changes):
    return json.loads(telemetry_message(road_jpeg(), 10)[2:])[1] | changes


def send(client, data):
    client.send("42" + json.dumps(["telemetry", data], separators=(",", ":")))


def assert_no_event_within(client, seconds):
    client.socket.settimeout(seconds)
    with pytest.raises(TimeoutError):
        client.receive_event()
    client.socket.settimeout(10)


def test_it_answers_a_client_that_never_connects_to_the_namespace(server, shipped):
    with server.connect() as client:
        for right_m in (-2, 2, -2):  # Each reply is the model's own, with no smoothing.
            expected = shipped.steer(decode_frame(road_jpeg(right_m)))
            assert ask(client, road_jpeg(right_m))[0] == pytest.approx(expected, abs=1e-4)


def test_the_clients_own_ping_gets_a_pong_and_its_pong_is_taken(server):
    with server.connect() as client:
        assert json.loads(client.receive_packet().removeprefix("0"))["pingInterval"] == 25_000
        assert client.receive_packet() == "3"
        client.send("3")
        ask(client, road_jpeg())


def test_two_in_flight_get_one_reply_each_in_order_and_no_greeting(server):
    with server.connect() as client:
        for right_m in (-2, 2):
            client.send(telemetry_message(road_jpeg(right_m), 10))
        assert read_steer(client)[0] > 0 > read_steer(client)[0]
        assert_no_event_within(client, 1.4)


def test_a_client_that_missed_its_start_is_nudged_once_after_a_second(server):
    with server.connect() as client:
        assert_no_event_within(client, 0.3)
        assert client.receive_event() == ("manual", {})
        assert_no_event_within(client, 1.3)


def test_replies_go_to_the_sender_alone_and_a_silent_socket_does_no_harm(server):
    with server.connect() as left_in_the_menu, server.connect() as second:
        ask(left_in_the_menu, road_jpeg())
        ask(second, road_jpeg())
        assert_no_event_within(left_in_the_menu, 0.3)


def test_manual_driving_is_acknowledged_and_resets_that_cars_throttle(server):
    with server.connect() as client, server.connect() as other:
        fresh = ask(client, road_jpeg(), 19.5)[1]
        for _ in range(4):
            assert_no_event_within(client, 0.2)
            wound = ask(client, road_jpeg(), 19.5)[1]
        assert wound > fresh == ask(other, road_jpeg(), 19.5)[1]
        client.send('42["telemetry",null]')
        assert client.receive_event() == ("manual", {})
        assert ask(client, road_jpeg(), 19.5)[1] == fresh


@pytest.mark.parametrize(
    "angle", ["-12.3456", "-12,3456", "12.3456-", "- 12,3456", "12/3456-", "\u221212,3456"]
)
def test_numbers_are_read_in_every_locale(server, angle):
    speed = "19" + angle.strip("-\u2212 ")[2] + "5000"
    with server.connect() as client, server.connect() as english:
        send(client, telemetry(speed=speed))
        assert read_steer(client) == ask(english, road_jpeg(), 19.5)
        send(client, telemetry(steering_angle=angle, image=""))  # Blind, it holds that angle.
        assert read_steer(client)[0] == pytest.approx(-12.3456 / 25, abs=1e-4)


def test_a_pause_in_mid_message_draws_a_pong_that_carries_the_acknowledgement(server):
    with server.connect() as client:
        ask(client, road_jpeg())
        first, *rest = fragments(telemetry_message(road_jpeg(), 10))
        assert len(first) == 1016 + 8
        client.send_fragments([first])
        assert client.socket.recv(2) == framing.frame(framing.PONG, b"")
        client.send_fragments(rest)
        read_steer(client)


def encoded(jpeg):
    return base64.b64encode(jpeg).decode()


BAD = {
    "not base64": lambda: telemetry(image="é%"),
    "not a JPEG": lambda: telemetry(image=encoded(b"hello")),
    "cut off": lambda: telemetry(image=encoded(road_jpeg()[:3000])),
    "wrong size": lambda: telemetry(image=encoded(encode_frame(np.zeros((9, 9, 3), np.uint8)))),
    "wrong type": lambda: telemetry(image=[1]),
    "no image": lambda: {"speed": "15.0000"},
    "no speed": lambda: telemetry(speed="NaN"),
    "no object": lambda: [1, 2],
}


@pytest.mark.parametrize("fault", BAD)
def test_bad_telemetry_gets_one_usable_reply_that_slows_the_car(server, fault):
    with server.connect() as client:
        send(client, BAD[fault]())
        throttle = read_steer(client)[1]
        assert throttle == 0 if fault in ("no speed", "no object") else throttle < 0
        assert ask(client, road_jpeg(2))[0] < 0


@pytest.mark.parametrize("tail", [',{"speed":', "," + "[" * 50_000])
def test_broken_json_is_answered_and_other_noise_is_ignored(server, tail):
    with server.connect() as client:
        for noise in ("", "x", "9", "4", "42", "42[]", '42["other"]', "45"):
            client.send(noise)
        client.send('42["telemetry"' + tail)
        assert read_steer(client)[1] == 0
        assert ask(client, road_jpeg(2))[0] < 0


def test_a_message_past_the_limit_closes_only_its_own_connection(server):
    with server.connect() as bystander, server.connect() as client:
        client.socket.sendall(framing.frame(framing.TEXT, bytes(2_000_000), mask=b"mask")[:20])
        with pytest.raises(ConnectionError):
            client.receive_event()
        ask(bystander, road_jpeg())
    server.wait_for("over the limit")


@pytest.mark.parametrize("transports", [["websocket"], ["polling"], ["polling", "websocket"]])
def test_standard_clients_share_the_port(server, transports):
    replies, client = queue.Queue(), socketio.Client()
    client.on("steer", replies.put)
    client.connect(server.url, transports=transports)
    try:
        client.emit("telemetry", telemetry(image=encoded(road_jpeg(2))))
        assert float(replies.get(timeout=10)["steering_angle"]) < 0
    finally:
        client.disconnect()


def test_pages_of_other_origins_and_host_names_are_refused(server):
    address = f"ws://127.0.0.1:{server.port}/socket.io/?EIO=4&transport=websocket"
    with pytest.raises(websocket.WebSocketBadStatusException, match="403"):
        websocket.create_connection(address, origin="http://pages.example")
    rebound = {"Host": "pages.example", "Origin": "http://pages.example"}
    for headers in (rebound, {"Host": "pages.example"}, {"Origin": "null"}):
        assert requests.get(f"{server.url}/state", headers=headers).status_code == 403
        stop = requests.post(f"{server.url}/control", json={"stopped": True}, headers=headers)
        assert stop.status_code == 403
    assert requests.post(f"{server.url}/control", data='{"stopped":true}').status_code == 415
    assert requests.get(f"{server.url}/state").json()["stopped"] is False


def test_it_listens_on_one_loopback_address_only(server):
    with pytest.raises((ConnectionRefusedError, TimeoutError)):
        socket.create_connection(("127.0.0.2", server.port), timeout=1)


@pytest.mark.samples
@pytest.mark.parametrize("locale", ["en-US", "de-DE"])
def test_the_captured_clients_messages_are_all_answered(server, locale):
    lines = (SAMPLES / "wire" / f"transcript-{locale}.txt").read_text().splitlines()
    sent = [line.split("C->S ")[1].split("   [")[0] for line in lines if 'C->S 42["' in line]
    image = encoded(next((SAMPLES / "lake" / "IMG").glob("center*")).read_bytes())
    assert len(sent) > 5
    with server.connect() as client:
        for message in sent:
            send(client, json.loads(message[2:])[1] | {"image": image})
            assert read_steer(client)[1] > 0


JSON = st.recursive(st.none() | st.floats() | st.integers() | st.text(), st.lists, max_leaves=3)


@given(st.dictionaries(st.sampled_from(["speed", "image", "steering_angle", "throttle"]), JSON))
def test_any_telemetry_is_read_into_range_with_a_reason(data):
    read = read_telemetry(data, (320, 160))
    assert read.problem
    assert abs(read.steering) <= 1
    assert read.speed_mps is None or 0 <= read.speed_mps < 50


@given(st.text(max_size=3000), st.integers(1, 1500))
def test_a_message_survives_any_division_into_reads(text, read_bytes):
    stream = b"".join(fragments(text) * 2)
    reads = (stream[at : at + read_bytes] for at in range(0, len(stream), read_bytes))
    reader = framing.MessageReader(lambda _: next(reads))
    assert reader.read() == reader.read() == (framing.TEXT, text.encode())
