"""Answers each telemetry with exactly one reply, from that connection's own pilot."""

from typing import Any
from wsgiref.types import WSGIApplication

import socketio

from autopilot.driving.pilot import Pilot
from autopilot.model.policy import Policy
from autopilot.preprocessing.geometry.camera import SIMULATOR_CAMERA
from autopilot.server.dialect import SimulatorSocketIO
from autopilot.server.origins import same_origin_only
from autopilot.server.session import Session
from autopilot.server.wire import read_telemetry, write_command


def build_application(
    policy: Policy, session: Session, pages: WSGIApplication, host: str
) -> WSGIApplication:
    server = SimulatorSocketIO(session.warn_once)
    pilots: dict[str, Pilot] = {}

    def connect(sid: str, *_: Any) -> None:
        pilots[sid] = Pilot(policy, session.cruise, session.clock)
        session.connected()

    def disconnect(sid: str, *_: Any) -> None:
        del pilots[sid]
        session.disconnected(sid)

    def on_telemetry(sid: str, data: Any = None, *_: Any) -> None:
        if data is None or data == {}:
            pilots[sid].reset()
            session.heard_manual(sid)
            server.emit("manual", {}, to=sid)
        else:
            steer(sid, data)
        server.sleep(0)  # emit only queues. This lets the reply leave, and other cars have a turn.

    def steer(sid: str, data: Any) -> None:
        started_s = session.clock()
        telemetry = read_telemetry(data, SIMULATOR_CAMERA.size)
        command = pilots[sid].drive(telemetry)
        server.emit("steer", write_command(command), to=sid)
        session.answered(sid, telemetry, command, session.clock() - started_s)

    server.on("connect", connect)
    server.on("disconnect", disconnect)
    server.on("telemetry", on_telemetry)
    return same_origin_only(socketio.WSGIApp(server, pages), host)
