import math
import shutil
import signal
import time

import av
import pytest

from autopilot.preprocessing.geometry.car import MPS_PER_MPH, PHYSICS_STEP_S
from autopilot.preprocessing.recordings.reader import read_recording
from autopilot.worlds.circuits.vehicle import Vehicle
from tests.support.commands import (
    ROOT,
    SHIPPED_MODEL,
    WINDOWS,
    Script,
    Server,
    ask,
    autopilot,
    json_lines,
)
from tests.support.data import road_jpeg
from tests.support.old_models import mean_model


def test_ctrl_c_keeps_every_frame_and_writes_the_video(tmp_path):
    jpegs = [road_jpeg(-2), road_jpeg(2)] * 100
    with Server(SHIPPED_MODEL, "my runs/ü", "--video", cwd=tmp_path) as server:
        server.wait_for("Waiting for the simulator")
        with server.connect() as client:
            steering = [ask(client, jpeg)[0] for jpeg in jpegs]
            server.wait_for(r"10.0 mph +steering .* frames/s +reply .* ms")
            assert server.interrupt() == 0
    run = read_recording(tmp_path / "my runs" / "ü")
    assert [run.jpeg(row) for row in range(len(run))] == jpegs
    assert run.steering == pytest.approx(steering, abs=1e-4)
    with av.open(tmp_path / "my runs" / "ü.mp4") as video:
        assert len(list(video.decode())) == len(jpegs)


def drive_until_the_server_goes(server, car, slope, signals):
    """In real time, as the simulator does. The signals come one by one, from the tenth frame on."""
    jpeg = road_jpeg()
    with server.connect() as client:
        stepped_s, pending = time.perf_counter(), [None] * 10 + signals
        while True:
            if pending and (number := pending.pop(0)):
                server.process.send_signal(number)
            try:
                car.throttle = ask(client, jpeg, abs(car.velocity_mps) / MPS_PER_MPH)[1]
            except ConnectionError:
                return
            time.sleep(0.03)
            while stepped_s < time.perf_counter():
                car.step(slope)
                stepped_s += PHYSICS_STEP_S


@pytest.mark.skipif(WINDOWS, reason="Ctrl-C cannot be sent to a single process on Windows")
@pytest.mark.parametrize("slope", [-0.2, 0.2])
def test_ctrl_c_leaves_the_car_parked_on_a_hill(tmp_path, slope):
    car = Vehicle(velocity_mps=8)
    with Server(SHIPPED_MODEL, cwd=tmp_path) as server:
        drive_until_the_server_goes(server, car, slope, [signal.SIGINT])
        assert server.finish() == 0
    left_at = car.pose
    for _ in range(500):
        car.step(slope)
    assert (car.pose, car.throttle) == (left_at, 0)


@pytest.mark.skipif(WINDOWS, reason="Ctrl-C cannot be sent to a single process on Windows")
def test_a_second_ctrl_c_does_not_wait_and_leaves_no_pedal_down(tmp_path):
    car = Vehicle(velocity_mps=13)
    with Server(SHIPPED_MODEL, "--speed", 30, cwd=tmp_path) as server:
        drive_until_the_server_goes(server, car, 0, [signal.SIGINT, None, None, signal.SIGINT])
        assert server.finish() == 0
    assert car.throttle == 0
    assert car.velocity_mps > 3


@pytest.mark.skipif(WINDOWS, reason="Windows has no hang-up signal")
def test_nohup_keeps_the_server_alive_through_a_hang_up(tmp_path):
    with Server(SHIPPED_MODEL, cwd=tmp_path, launcher=["nohup"]) as server:
        server.process.send_signal(signal.SIGHUP)
        time.sleep(1)
        with server.connect() as client:
            assert ask(client, road_jpeg())[1] > 0


def test_a_models_second_start_needs_neither_tensorflow_nor_the_3d_world(server, tmp_path):
    with Server(SHIPPED_MODEL, cwd=tmp_path, python_options=["-X", "importtime"]) as second:
        with second.connect() as client:
            ask(client, road_jpeg())
        assert " socketio\n" in second.output
        assert " tensorflow\n" not in second.output
        assert "numba" not in second.output
        assert "worlds" not in second.output


def test_a_busy_port_is_a_clear_error(server, tmp_path):
    second = Script("drive.py", SHIPPED_MODEL, "run", "--port", server.port, cwd=tmp_path)
    assert second.finish() == 1
    assert f"Port {server.port} is in use" in second.output
    assert not list(tmp_path.iterdir())


def test_a_non_finite_prediction_slows_the_car_and_is_explained_once(tmp_path):
    model = mean_model(tmp_path / "old.h5", weights=(math.nan, 0, 0))
    with Server(model, cwd=tmp_path) as server, server.connect() as client:
        assert all(ask(client, road_jpeg(), 15)[1] < 0 for _ in range(5))
    assert "at 9 mph" in server.output
    assert server.output.count("the model's steering is nan") == 1


def test_practice_drives_records_and_exits_in_a_checkout_with_a_students_model_py(server, tmp_path):
    for package in ("autopilot", "model", "preprocessing"):
        shutil.copytree(ROOT / package, tmp_path / package)
    for name in ("drive.py", "model.h5"):
        shutil.copy(ROOT / name, tmp_path)
    # Beside the script, it is first on Python's path.
    (tmp_path / "model.py").write_text("raise SystemExit('the student file was imported')")
    run = Script(tmp_path / "drive.py", "--practice", "--laps", 0.1, cwd=tmp_path)
    assert run.finish() == 0
    assert "Laps: 0.10" in run.output
    assert "Departures: 0" in run.output
    assert len(list(tmp_path.glob("recordings/run-*.mp4"))) == 1


def test_simulate_drives_any_server_and_says_when_there_is_none(server, capsys, tmp_path):
    assert autopilot("simulate", "--port", server.port, "--laps", 0.08, "--json") == 0
    (result,) = json_lines(capsys)
    assert (result["departures"], round(result["laps"], 2)) == (0, 0.08)
    with Server(SHIPPED_MODEL, cwd=tmp_path) as stopped:
        pass
    assert autopilot("simulate", "--port", stopped.port) == 1
    assert "Is drive.py running?" in capsys.readouterr().err


@pytest.mark.parametrize("option", ["--speed=nan", "--speed=0", "--port=70000", "--laps=x"])
def test_an_impossible_option_is_a_usage_error(capsys, option):
    with pytest.raises(SystemExit, match="2"):
        autopilot("drive", option)
    assert "number from" in capsys.readouterr().err
