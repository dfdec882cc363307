from dataclasses import replace

import numpy as np
import pytest

from autopilot.driving.pilot import Command, Cruise
from autopilot.evaluation.laps import drive_laps
from autopilot.preprocessing.geometry.car import MPS_PER_MPH
from autopilot.preprocessing.recordings.reader import read_recording
from autopilot.simulating import record_laps
from autopilot.worlds.circuits.circuit import open_circuit
from autopilot.worlds.circuits.expert import Expert
from autopilot.worlds.circuits.placing import Place
from autopilot.worlds.circuits.vehicle import Vehicle
from autopilot.worlds.circuits.world import CircuitWorld
from autopilot.worlds.pace import Lockstep

FLAT_OUT = Cruise(30 * MPS_PER_MPH)


@pytest.fixture(scope="module")
def jungle():
    return open_circuit("jungle")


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


def test_a_car_left_on_a_hill_rolls_down_it(jungle):
    world = CircuitWorld(jungle, FLAT_OUT)
    world.put(Place(47))
    for _ in range(10):
        world.step(Command(0, 0))
    assert world.vehicle.velocity_mps < -2
    assert world.telemetry().speed_mps == -world.vehicle.velocity_mps


@pytest.mark.parametrize(("speed_mps", "flies"), [(8, False), (13.4, True)])
def test_a_car_too_fast_for_a_crest_flies(jungle, speed_mps, flies):
    hump = [[0, 0], [590, 0], [605, 4], [620, 0], [1490, 0]]
    sharp = replace(jungle, plan=replace(jungle.plan, heights_m=hump, crests_m=6))
    world, flown = CircuitWorld(sharp, FLAT_OUT, Lockstep(50)), []
    world.vehicle.velocity_mps = speed_mps
    world.put(Place(598))
    while world.place.along_m < 625:
        world.step(Command(0, 0.2))
        flown.append(world.vehicle.in_the_air)
    assert (any(flown), flown[-1]) == (flies, False)


def test_a_car_in_the_air_can_neither_steer_nor_brake():
    car = Vehicle(velocity_mps=10, steering=1, in_the_air=True)
    assert run(car, 0.5, -1) == 10 / MPS_PER_MPH
    assert car.pose.yaw_rad == car.pose.east_m == 0


@pytest.mark.parametrize(("name", "reverse"), [("jungle", False), (9, True)])
def test_the_expert_laps_the_hardest_circuits_flat_out(name, reverse):
    world = CircuitWorld(open_circuit(name, reverse=reverse), FLAT_OUT, delay_s=0.07)
    score = drive_laps(world, Expert(world))
    assert (score.departures, len(score.lap_times_s)) == (0, 1)
    assert score.seconds < world.circuit.road.length_m / 10
    assert score.largest_offset_m < 1.5


def test_the_truth_is_for_any_pose_and_is_not_what_was_driven(jungle):
    world = CircuitWorld(jungle, FLAT_OUT)
    world.put(Place(590, offset_m=2, heading_rad=0.1))
    truth = world.step(Command(0.7, 1)).at_frame
    assert truth.place == (590, 2, 0.1)
    assert truth.expert.steering < -0.5
    right_m, up_m, ahead_m = truth.road_ahead_m[3]
    assert (right_m, up_m, ahead_m) == pytest.approx((-4, 0, 21), abs=0.6)


def test_a_departure_is_half_a_metre_from_the_edge_and_restarts_five_metres_on(jungle):
    world = CircuitWorld(jungle, FLAT_OUT)
    world.put(Place(590, heading_rad=-0.5))
    while not (stride := world.step(Command(0, 0.2))).departs:
        pass
    (left,) = (tick.place for tick in stride.ticks if tick.departs)
    assert left.offset_m == pytest.approx(-4.45, abs=0.05)
    assert world.place == pytest.approx((left.along_m + 5.3, 0, 0), abs=0.4)


def test_a_recording_has_three_cameras_recoveries_and_a_path_that_closes(lap, tmp_path):
    clean = read_recording(lap)
    route = clean.route(clean.stretches[0])
    assert clean.has_camera.all()
    assert np.hypot(route.right_m[-1], route.ahead_m[-1]) < 0.02 * route.distance_m[-1]
    result = record_laps(tmp_path, open_circuit(5), Cruise(9.0), laps=0.6)
    assert len(read_recording(tmp_path).stretches) > 2
    assert result.departures == 0
    assert result.largest_offset_m > 1.2
