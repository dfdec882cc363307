import itertools
from dataclasses import replace

import cv2
import numpy as np
import pytest

from autopilot.preprocessing.geometry.camera import SIMULATOR_CAMERA, Side
from autopilot.preprocessing.geometry.path import Route
from autopilot.preprocessing.geometry.warp import Warp
from autopilot.preprocessing.recordings.reader import read_recording
from autopilot.worlds.circuits.circuit import open_circuit
from autopilot.worlds.circuits.placing import Place, pose_at
from tests.support.commands import SAMPLES


def road_difference(a, b):
    near = np.s_[85:130, 70:250]
    return np.abs(cv2.blur(a, (3, 3))[near].astype(float) - cv2.blur(b, (3, 3))[near]).mean()


def test_the_horizon_is_where_the_simulator_has_it():
    (_, row), *_ = SIMULATOR_CAMERA.project_ground(np.zeros(1), np.array([1e6]))
    assert row == pytest.approx(57, abs=1)


def test_dead_reckoning_closes_a_circle_to_the_right():
    time_s = np.linspace(0, 2 * np.pi * 20 / 10, 400)
    route = Route.dead_reckon(time_s, np.full(400, 10.0), np.full(400, 1 / 20))
    assert np.hypot(route.right_m - 20, route.ahead_m) == pytest.approx(20, abs=0.01)
    right_m, ahead_m = route.points_ahead(np.array([150]), np.array([10 * np.pi]))
    assert (right_m.item(), ahead_m.item()) == pytest.approx((20, 20), abs=0.02)


@pytest.mark.parametrize(("offset_m", "yaw_rad"), [(0.7, 0), (0, -0.15), (-0.6, 0.2)])
def test_a_warp_shows_what_a_moved_camera_sees(no_stance, offset_m, yaw_rad):
    circuit = open_circuit(0, "forest", shadows=False)
    level = pose_at(circuit.road, Place(5))
    east_m, north_m = level._replace(yaw_rad=level.yaw_rad + np.pi / 2).ahead(offset_m)
    moved = level._replace(east_m=east_m, north_m=north_m, yaw_rad=level.yaw_rad + yaw_rad)
    start, truth = (circuit.renderer.render(pose)[0] for pose in (level, moved))
    warped = Warp(SIMULATOR_CAMERA).view(start, Side.CENTER, offset_m, yaw_rad, start)
    assert road_difference(warped, truth) < road_difference(start, truth) / 4


def test_a_warp_takes_nothing_from_the_bonnet():
    frame = np.zeros((160, 320, 3), np.uint8)
    frame[137:] = 255
    warped = Warp(SIMULATOR_CAMERA).view(frame, Side.LEFT, 2.5, 0.5, frame)
    assert np.array_equal(warped, frame)


@pytest.mark.samples
@pytest.mark.parametrize("side", [Side.LEFT, Side.RIGHT])
def test_real_side_cameras_match_best_at_the_stated_height_and_offset(side):
    lake = read_recording(SAMPLES / "lake")
    pairs = [(lake.frame(row), lake.frame(row, side)) for row in range(0, 500, 20)]

    def mismatch(height_m, offset_m):
        warp = Warp(replace(SIMULATOR_CAMERA, height_m=height_m))
        return sum(road_difference(warp.view(c, Side.CENTER, offset_m, 0, c), s) for c, s in pairs)

    # Only their ratio shows in flat ground, so each is varied with the other held.
    height_m, offset_m = SIMULATOR_CAMERA.height_m, SIMULATOR_CAMERA.offsets_m[side]
    others = itertools.chain.from_iterable(
        [(height_m * factor, offset_m), (height_m, offset_m * factor)]
        for factor in (0.5, 0.8, 0.9, 1.1, 1.25, 2)
    )
    assert mismatch(height_m, offset_m) < min(itertools.starmap(mismatch, others))
