"""Keeping to a lane and planning the speed, which both go by the road ahead."""

import csv

import numpy as np
import pytest

from autopilot import InputError, drive, lap
from autopilot.driving.pilot import Cruise, Pilot, Telemetry
from autopilot.evaluation.laps import drive_laps
from autopilot.model.policy import ROAD_AHEAD, Prediction
from autopilot.preprocessing.geometry.car import MPS_PER_MPH, SIMULATOR_CAR
from autopilot.worlds.circuits.circuit import open_circuit
from autopilot.worlds.circuits.truth import road_ahead
from autopilot.worlds.circuits.world import CircuitWorld
from tests.support.commands import SHIPPED_MODEL, Server, ask
from tests.support.data import road_jpeg

TOP_MPS = 30 * MPS_PER_MPH


class Clairvoyant:
    """A policy that makes no mistake about the road."""

    def __init__(self, world):
        self.world = world

    def predict(self, frame, readings):
        road = road_ahead(self.world.circuit.road, [self.world.place])
        return Prediction(road.steering("centre").item(), {ROAD_AHEAD: road.values[0]})


def unseen_world(seed, cruise):
    world = CircuitWorld(open_circuit(seed), cruise, delay_s=0.07)
    world.telemetry = lambda: Telemetry(np.zeros(1), abs(world.vehicle.velocity_mps))
    return world


@pytest.mark.parametrize("seed", [8, 19])
def test_it_slows_before_bends_and_crests_and_loses_little_time(seed):
    world, sideways_mps2, flights = unseen_world(seed, Cruise(TOP_MPS)), [], []

    def measure(_):
        car = world.vehicle
        sideways_mps2.append(abs(SIMULATOR_CAR.curvature_per_m(car.wheel)) * car.velocity_mps**2)
        flights.append(car.in_the_air)

    score = drive_laps(world, Pilot(Clairvoyant(world), world.cruise, world.clock), [measure])
    assert 9 < np.quantile(sideways_mps2, 0.98) < 12.5
    assert not any(flights)
    assert score.largest_offset_m < 1
    assert score.seconds < 1.2 * world.circuit.road.length_m / TOP_MPS


def test_a_car_that_does_not_keep_its_lane_is_told_how_often_it_crossed():
    world = unseen_world(0, Cruise(lane="right"))
    wanted = Cruise(lane="right")

    def change_lane(step):
        wanted.lane = "left" if step.time_s % 20 > 10 else "right"

    score = drive_laps(world, Pilot(Clairvoyant(world), wanted, world.clock), [change_lane])
    assert score.line_crossings == (score.seconds + 8) // 20 > 1


@pytest.mark.parametrize(("lane", "side"), [("left", -1), ("right", 1)])
def test_the_shipped_model_keeps_to_the_lane_that_it_is_given(tmp_path, shipped, lane, side):
    laps = lap(shipped, 3, lane=lane, speed_mph=30, look="jungle", trace=tmp_path / "trace.csv")
    with (tmp_path / "trace.csv").open(encoding="utf-8-sig") as file:
        offsets_m = [float(row["offset_m"]) for row in csv.DictReader(file)]
    assert 2 < side * np.median(offsets_m) < 3
    assert f"in the {lane} lane. Circuit 3: a clean lap" in repr(laps)
    assert "never over the middle line" in repr(laps)


def test_the_server_steers_for_the_lane(tmp_path):
    with Server(SHIPPED_MODEL, "--lane", "left", cwd=tmp_path) as server:
        with server.connect() as simulator:
            assert ask(simulator, road_jpeg())[0] < -0.2
        assert "in the left lane" in server.output


@pytest.mark.parametrize("workflow", [lap, drive])
def test_a_driver_that_gives_only_steering_cannot_be_given_a_lane(workflow):
    with pytest.raises(InputError, match="cannot be told which lane"):
        workflow(lambda _: 0.0, lane="right")


def test_a_road_that_is_no_number_is_ignored():
    class Confused:
        def predict(self, frame, readings):
            return Prediction(0.05, {ROAD_AHEAD: np.full(15, np.nan)})

    pilot = Pilot(Confused(), Cruise(9, lane="right"), clock=lambda: 0)
    command = pilot.drive(Telemetry(np.zeros(1), 8.0))
    assert (command.steering, command.target_mps) == (0.05, 9)


@pytest.mark.parametrize("side", [-1, 1])
def test_a_swerve_at_speed_is_eased_but_not_where_the_pilot_has_no_say_in_the_speed(side):
    class Startled:
        def predict(self, frame, readings):
            return Prediction(0.9 * side, {ROAD_AHEAD: np.zeros(15)})

    def steering(speed_mps, cruise):
        pilot = Pilot(Startled(), cruise, clock=lambda: 0)
        return side * pilot.drive(Telemetry(np.zeros(1), speed_mps)).steering

    assert 12 < SIMULATOR_CAR.curvature_per_m(steering(TOP_MPS, Cruise())) * TOP_MPS**2 < 16.5
    assert steering(8, Cruise()) == steering(TOP_MPS, Cruise(coasting=True)) == 0.9
