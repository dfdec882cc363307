"""`autopilot drive`."""

import argparse
import socket
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import cv2

from autopilot.cli.model_paths import default_model
from autopilot.driving.pilot import DEFAULT_SPEED_MPH, Cruise
from autopilot.driving.recorder import new_run_folder
from autopilot.messages import say
from autopilot.model.files.loading import ModelFile
from autopilot.preprocessing.geometry.car import MPS_PER_MPH
from autopilot.preprocessing.recordings.manifest import Manifest
from autopilot.server import transport
from autopilot.server.app import build_application
from autopilot.server.dashboard import lazy_dashboard
from autopilot.server.session import Session
from autopilot.server.shutdown import Shutdown
from autopilot.server.status import StatusLine
from autopilot.server.wire import SIMULATOR_PORT

_LOOPBACK_FOR_WILDCARD = {"0.0.0.0": "127.0.0.1", "::": "::1"}


def run(arguments: argparse.Namespace) -> None:
    cv2.setNumThreads(1)  # Waking a thread pool costs more than these small images take.
    path = arguments.model or default_model()
    model = ModelFile.read(path)
    card = model.usual_card(say)
    card.check_fits(Manifest(), "the simulator")
    speed_mph = arguments.speed or card.speed_mph or DEFAULT_SPEED_MPH
    folder = arguments.folder or (
        new_run_folder() if arguments.video or arguments.practice else None
    )
    with _listen(arguments) as listener:
        host, port = listener.getsockname()[:2]
        host = _LOOPBACK_FOR_WILDCARD.get(host, host)
        status = StatusLine(sys.stdout)
        session = Session(Cruise(speed_mph * MPS_PER_MPH), status.say)
        lap = _practice_lap(arguments, session, (host, port)) if arguments.practice else None
        driver = model.driver(card, say)
        name = f"{path.name} (its preprocessing is assumed)" if card.is_assumed else path.name
        pages = lazy_dashboard(session, driver, model.saliency(card), name)
        application = build_application(driver, session, pages, arguments.host)
        address = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
        shutdown = Shutdown(session)
        with shutdown.on_signals(), ThreadPoolExecutor(1) as practice:
            if folder:
                session.start_recording(folder)
            status.say(
                f"Driving {path} at {speed_mph:g} mph. Dashboard: http://{address}/  Ctrl-C stops."
            )
            lapping = practice.submit(lap, shutdown) if lap else None

            def keep_going() -> bool:
                if session.connections or not lapping:
                    status.update(session)
                return not (lapping.done() if lapping else shutdown.is_complete())

            try:
                transport.serve(listener, application, keep_going)
            finally:
                shutdown.request()
                session.finish_recording()
                status.close()
    if lapping:
        print(lapping.result())
    if (arguments.video or arguments.practice) and folder and session.frames_recorded:
        from autopilot.reports.lap_video import write_lap_video  # Late, for a faster start.

        print(write_lap_video(folder).describe())


def _listen(arguments: argparse.Namespace) -> socket.socket:
    """Practice takes a port of its own, or a running simulator would connect and join in."""
    usual = 0 if arguments.practice else SIMULATOR_PORT
    return transport.listen(arguments.host, usual if arguments.port is None else arguments.port)


def _practice_lap(
    arguments: argparse.Namespace, session: Session, address: tuple[str, int]
) -> Callable[[Shutdown], str]:
    # Imported late, for a faster start.
    from autopilot.worlds.practice.socket_lap import drive_over_socket
    from autopilot.worlds.practice.world import World

    world = World(arguments.seed, arguments.look, session.cruise.speed_mps)

    def lap(shutdown: Shutdown) -> str:
        def keep_going() -> bool:
            world.target_mps = 0 if session.cruise.stopped else session.cruise.speed_mps
            return not shutdown.is_requested

        return drive_over_socket(world, address, arguments.laps, keep_going=keep_going).describe()

    return lap
