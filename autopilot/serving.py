"""Serves a model to the simulator, or to the practice track."""

import socket
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from autopilot.drivers import AnyModel, as_driver, check_keeps_lanes, speed_of
from autopilot.driving.pilot import Cruise, check_speed, manner
from autopilot.driving.recorder import new_run_folder
from autopilot.messages import say
from autopilot.preprocessing.frames import opencv_on_one_thread
from autopilot.preprocessing.geometry.car import MPS_PER_MPH
from autopilot.preprocessing.geometry.lanes import lane_named
from autopilot.preprocessing.outputs import Output
from autopilot.preprocessing.recordings.manifest import Manifest
from autopilot.server import transport
from autopilot.server.app import build_application
from autopilot.server.dashboard import lazy_dashboard
from autopilot.server.session import Session
from autopilot.server.shutdown import Shutdown
from autopilot.server.status import StatusLine
from autopilot.server.wire import SIMULATOR_PORT

if TYPE_CHECKING:
    import os

    from autopilot.evaluation.laps import LapScore

_LOOPBACK_FOR_WILDCARD = {"0.0.0.0": "127.0.0.1", "::": "::1"}
_PRACTICE_MESSAGES_PER_S = 30.0


@dataclass(frozen=True)
class Run:
    """What came of a drive. In a notebook it plays its video.

    Attributes:
        lap: On the practice track: `laps`, `lap_times_s`, `departures`, `largest_offset_m`.
        folder: The recording, if one was made.
        video: The video's path, if one was made.
    """

    lap: "LapScore | None"
    folder: Path | None
    video_output: Output | None

    @property
    def video(self) -> Path | None:
        return self.video_output.path if self.video_output else None

    def describe(self) -> str:
        return "\n".join(each.describe() for each in (self.lap, self.video_output) if each)

    def __repr__(self) -> str:
        return f"<Run: {self.describe() or self.folder or 'not recorded'}>"

    def _repr_html_(self) -> str:
        from autopilot.reports.notebook import run_html

        return run_html(self.describe(), self.video)


@opencv_on_one_thread()  # Waking a thread pool costs more than these small images take.
def drive(
    model: AnyModel | None = None,
    folder: "str | os.PathLike[str] | None" = None,
    *,
    speed_mph: float | None = None,
    lane: str | None = None,
    video: bool = False,
    host: str = "127.0.0.1",
    port: int | None = None,
    practice: bool = False,
    circuit: str | int | None = None,
    look: str | None = None,
    seed: int = 3,
    laps: float = 1,
) -> Run:
    """Drive the simulator's car until Ctrl-C, or until a notebook's cell is interrupted.

    Args:
        model: A Model, a file's path, or any function from a frame (160 x 320 x RGB bytes) to
            steering (-1 to 1). Default: model.h5 in this folder, or else the shipped one.
        folder: Record the run there.
        speed_mph: From 1 to 30. Default: 20 for models trained here, and 9 for any other.
        lane: "left", "centre" or "right". Default: the line that the model learned.
        video: On stopping, write FOLDER.mp4.
        host, port: Where to listen. The simulator looks at 127.0.0.1:4567.
        practice: Lap the built-in track, with no simulator, and write the video.
        circuit: Practise on "lake", "jungle" or a seed, in its own look, and not on `seed`.
        look: "lake" (the default), "jungle", "forest", "desert" or "dusk".
        seed: Which generated circuit to practise on. Its last digit says how hard it is.
        laps: How many practice laps.
    """
    check_speed(speed_mph)
    lane, driver = lane_named(lane), as_driver(model, say)
    if lane:
        check_keeps_lanes(driver)
    card = driver.card
    card.check_fits(Manifest(), "the simulator")
    speed_mph = speed_of(driver, speed_mph)
    run_folder = Path(folder) if folder else (new_run_folder() if video or practice else None)
    with _listen(host, port, practice=practice) as listener:
        reached, port = listener.getsockname()[:2]
        reached = _LOOPBACK_FOR_WILDCARD.get(reached, reached)
        status = StatusLine(sys.stdout)
        try:
            session = Session(Cruise(speed_mph * MPS_PER_MPH, lane=lane), status.say)
            lap = (
                _practice_lap(session, (reached, port), circuit, seed, look, laps)
                if practice
                else None
            )
            name = Path(driver.name).name + " (its preprocessing is assumed)" * card.is_assumed
            pages = lazy_dashboard(session, card.transform, driver.saliency(), name)
            application = build_application(driver.policy, session, pages, host)
            address = f"[{reached}]:{port}" if ":" in reached else f"{reached}:{port}"
            greeting = (
                f"Driving {driver.name} {manner(speed_mph, lane)}. Dashboard: http://{address}/"
            )
            shutdown = Shutdown(session)
            with shutdown.on_signals(), ThreadPoolExecutor(1) as track:
                if run_folder:
                    session.start_recording(run_folder)
                status.say(f"{greeting}  Ctrl-C stops.")
                lapping = track.submit(lap, shutdown) if lap else None

                def keep_going() -> bool:
                    if session.connections or not lapping:
                        status.update(session)
                    return not (lapping.done() if lapping else shutdown.is_complete())

                try:
                    transport.serve(listener, application, keep_going)
                finally:
                    shutdown.request()
                    session.finish_recording()
        finally:
            status.close()
    score, film = lapping.result() if lapping else None, None
    if (video or practice) and run_folder and session.frames_recorded:
        from autopilot.filming import write_lap_video  # Late, for a faster start.

        film = write_lap_video(run_folder)
    return Run(score, session.folder, film)


def _listen(host: str, port: int | None, *, practice: bool) -> socket.socket:
    """Practice takes a port of its own, or a running simulator would connect and join in."""
    usual = 0 if practice else SIMULATOR_PORT
    return transport.listen(host, usual if port is None else port)


def _practice_lap(
    session: Session,
    address: tuple[str, int],
    circuit: str | int | None,
    seed: int,
    look: str | None,
    laps: float,
) -> Callable[[Shutdown], "LapScore"]:
    from autopilot.simulating import (  # Late: only practice needs 3D.
        lap_with_server,
        practice_circuit,
    )
    from autopilot.worlds.circuits.world import CircuitWorld
    from autopilot.worlds.pace import RealTime

    pace = RealTime(_PRACTICE_MESSAGES_PER_S)
    world = CircuitWorld(practice_circuit(circuit, seed, look), session.cruise, pace, laps)
    return lambda shutdown: lap_with_server(world, address, lambda: not shutdown.is_requested)
