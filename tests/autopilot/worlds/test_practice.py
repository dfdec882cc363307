import numpy as np
import pytest

from autopilot.driving.pilot import Cruise
from autopilot.preprocessing.geometry.car import MPS_PER_MPH
from autopilot.preprocessing.recordings.reader import read_recording
from autopilot.simulating import record_laps
from autopilot.worlds.practice.circuit import STEP_M, make_circuit
from autopilot.worlds.practice.looks import LOOKS
from autopilot.worlds.practice.vehicle import Vehicle
from tests.support.practice import drive_in_process


@pytest.mark.parametrize("seed", range(8))
def test_circuits_close_and_have_every_kind_of_bend(seed):
    circuit = make_circuit(seed)
    assert np.linalg.norm(circuit.points_m[-1] - circuit.points_m[0]) < 2 * STEP_M
    for low, high in (
        (-0.07, -0.045),
        (-0.035, -0.015),
        (-1e-9, 1e-9),
        (0.015, 0.035),
        (0.045, 0.07),
    ):
        assert ((circuit.curvature_per_m > low) & (circuit.curvature_per_m < high)).sum() > 10
    assert np.array_equal(circuit.points_m, make_circuit(seed).points_m)


def run(car, seconds, throttle, slope=0):
    car.throttle = throttle
    for _ in range(round(seconds * 50)):
        car.step(slope)
    return car.velocity_mps / MPS_PER_MPH


def test_the_car_has_the_simulators_top_speed_brakes_and_quirks():
    car = Vehicle()
    assert run(car, 10, 1) == pytest.approx(30, abs=0.3)
    assert run(car, 1, -1) < 17
    assert run(car, 4, -1) < -5  # Held, the brake pedal reverses.
    latched = Vehicle(velocity_mps=5.1 * MPS_PER_MPH)
    run(latched, 0.02, -1)
    assert run(latched, 5, 1) == 0
    run(latched, 0.1, -0.1)
    assert run(latched, 1, 1) > 5


@pytest.mark.parametrize("slope", [-0.3, 0, 0.3])
def test_a_latched_brake_beats_the_throttle_of_a_moving_car(slope):
    car = Vehicle(velocity_mps=4 * MPS_PER_MPH, held_brake=0.25)
    assert run(car, 5, 1, slope) == 0


@pytest.mark.parametrize(("seed", "look"), list(enumerate(LOOKS)))
def test_the_shipped_model_laps_every_look_at_top_speed_with_delay(shipped, seed, look):
    result = drive_in_process(shipped.policy, 30 * MPS_PER_MPH, seed, look, delay_s=0.1)
    assert (result.departures, len(result.lap_times_s)) == (0, 1)


def test_a_recording_has_three_cameras_recoveries_and_a_path_that_closes(lap, tmp_path):
    clean = read_recording(lap)
    route = clean.route(clean.stretches[0])
    assert clean.has_camera.all()
    assert np.hypot(route.right_m[-1], route.ahead_m[-1]) < 0.02 * route.distance_m[-1]
    result = record_laps(tmp_path, 5, "dusk", Cruise(9.0), laps=0.6)
    assert len(read_recording(tmp_path).stretches) > 2
    assert result.departures == 0
    assert result.largest_offset_m > 1.2
