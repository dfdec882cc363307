"""The dashboard's Flask routes: the page, the car's state, and the controls."""

import functools
from typing import Any

import cv2
import flask
import numpy as np
from flask.typing import ResponseReturnValue

from autopilot.driving.pilot import TOP_SPEED_MPH
from autopilot.driving.recorder import new_run_folder
from autopilot.model.saliency import Saliency
from autopilot.preprocessing.errors import InputError
from autopilot.preprocessing.geometry.car import MPS_PER_MPH
from autopilot.preprocessing.transform import Transform
from autopilot.reports.html import PAGES, data_url, picture_url, render
from autopilot.reports.overlay import full_contrast, path_outline, with_saliency
from autopilot.server.session import Exchange, Session
from autopilot.server.status import STATE_ADVICE

_POLICY = "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'"


def build_dashboard(
    session: Session, transform: Transform, saliency: Saliency | None, model_name: str
) -> flask.Flask:
    app = flask.Flask(__name__, static_folder=PAGES, static_url_path="/pages")
    app.config["MAX_CONTENT_LENGTH"] = 1000

    @functools.lru_cache(maxsize=1)  # Every viewer gets the same pictures of one frame.
    def pictures(exchange: Exchange) -> dict[str, Any]:
        frame = exchange.telemetry.frame
        if frame is None:
            return {}
        network_input = full_contrast(transform(frame))
        return {
            "camera": data_url("image/jpeg", exchange.telemetry.jpeg),
            "path": path_outline(exchange.command.steering).round(1).tolist(),
            "input": data_url(
                "image/png",
                cv2.imencode(".png", np.atleast_3d(network_input)[..., ::-1])[1].tobytes(),
            ),
            "saliency": saliency and picture_url(with_saliency(frame // 2, saliency(frame))),
        }

    @app.get("/")
    def page() -> str:
        return render("dashboard.html", model=model_name, transform=transform.describe())

    @app.get("/state")
    def state() -> dict[str, Any]:
        seen = flask.request.args.get("after", 0, type=int)
        new = [each for each in session.recent if each.number > seen]
        recorder = session.recorder
        return {
            "state": session.state,
            "advice": STATE_ADVICE.get(session.state) or session.recent[-1].command.problem,
            "speed_mph": round(session.cruise.speed_mps / MPS_PER_MPH, 1),
            "stopped": session.cruise.stopped,
            "recording": recorder and f"{recorder.written} frames in {recorder.folder}",
            "latest": session.recent[-1].number if session.recent else 0,
            "samples": list(map(_sample, new)),
            "pictures": pictures(new[-1]) if new else {},
        }

    @app.post("/control")
    def control() -> ResponseReturnValue:
        try:
            _apply_control(session, flask.request.get_json())
        except (InputError, OSError) as error:
            return {"error": str(error)}, 400
        return {}

    @app.after_request
    def restrict(response: flask.Response) -> flask.Response:
        response.headers["Content-Security-Policy"] = _POLICY
        response.headers["Cross-Origin-Resource-Policy"] = "same-origin"
        response.headers["Cache-Control"] = "no-store"
        return response

    return app


def _sample(exchange: Exchange) -> dict[str, float]:
    return {
        "time": exchange.time_s,
        "steering": exchange.command.steering,
        "throttle": exchange.command.throttle,
        "speed": (exchange.telemetry.speed_mps or 0) / MPS_PER_MPH,
        "target": exchange.command.target_mps / MPS_PER_MPH,
        "reply": exchange.reply_s * 1000,
    }


def _apply_control(session: Session, wish: object) -> None:
    match wish:
        case {"speed_mph": int(speed_mph) | float(speed_mph)} if 1 <= speed_mph <= TOP_SPEED_MPH:
            session.cruise.speed_mps = speed_mph * MPS_PER_MPH
        case {"stopped": bool(stopped)}:
            session.cruise.stopped = stopped
        case {"recording": True}:
            session.start_recording(session.folder or new_run_folder())
        case {"recording": False}:
            session.stop_recording()
        case _:
            raise InputError(
                "Send one of speed_mph (1 to 30), stopped or recording (true or false)."
            )
