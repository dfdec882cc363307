from dataclasses import replace

import numpy as np
import pytest

from autopilot.preprocessing.geometry.camera import SIMULATOR_CAMERA
from autopilot.worlds.circuits.circuit import open_circuit
from autopilot.worlds.circuits.placing import Place, pose_at
from autopilot.worlds.circuits.plan import SideRoad
from autopilot.worlds.circuits.scenery.looks import Kerb, Surface
from autopilot.worlds.circuits.scenery.terrain import build_terrain

ROAD = np.s_[105:130, 120:200]


@pytest.fixture(scope="module")
def jungle():
    return open_circuit("jungle")


def view(circuit, along_m):
    return circuit.renderer.render(pose_at(circuit.road, Place(along_m)))


def test_one_seed_gives_one_picture_and_another_seed_another_look():
    first, again, other = (view(open_circuit(seed), 10)[0] for seed in (4, 4, 14))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)
    assert open_circuit(4).look.asphalt != open_circuit(14).look.asphalt


def test_flat_ground_is_as_far_away_as_the_cameras_geometry_says(no_stance):
    lake, camera = open_circuit("lake"), SIMULATOR_CAMERA
    _, nearness = view(lake, 40)
    assert nearness[ROAD] == pytest.approx(camera.nearness(camera.rays())[ROAD], rel=0.01)


def test_a_crest_hides_the_road_and_a_dip_shows_a_wall_of_it(jungle):
    treeless = replace(jungle, look=replace(jungle.look, plants=()))

    def ahead_m(along_m):
        return 1 / max(view(treeless, along_m)[1][72, 160], 1e-3)

    assert ahead_m(33) < 15 < ahead_m(600) < 30 < ahead_m(627)


def test_the_horizon_tilts_with_the_car():
    lake = open_circuit("lake")
    level = pose_at(lake.road, Place(470))
    for roll_rad in (-0.15, 0.15):
        sky = lake.renderer.render(level._replace(roll_rad=roll_rad))[1] == 0
        assert (sky[:, :160].sum() - sky[:, 160:].sum()) * roll_rad < -300


def test_shadows_follow_the_sun_and_can_be_left_out(jungle):
    def road_colour(circuit):
        return view(circuit, 140)[0][ROAD].mean(axis=(0, 1))

    shaded, unshaded = road_colour(jungle), road_colour(open_circuit("jungle", shadows=False))
    assert (shaded < 0.45 * unshaded).all()
    assert shaded[2] > shaded[0]
    noon = replace(jungle)
    noon.renderer.move_sun(replace(jungle.look.sun, elevation_deg=89))
    assert road_colour(noon) == pytest.approx(unshaded, rel=0.1)


@pytest.mark.parametrize("name", ["lake", "jungle", 3, 9, 19, 1237])
def test_the_land_never_shows_through_the_road(name):
    circuit = open_circuit(name)
    road = circuit.road
    terrain = build_terrain(circuit.plan, road, circuit.look, np.random.default_rng(1))
    for share in np.linspace(-1, 1, 17):
        surface_m = road.beside(share * road.half_width_m)
        assert (terrain.sample(terrain.points_m[..., 1], surface_m) < surface_m[:, 1]).all()


@pytest.mark.parametrize(("gap_m", "has_kerb"), [(0.0, False), (1.0, True)])
def test_only_paint_parts_two_roads_that_touch(gap_m, has_kerb):
    plain = open_circuit(0, "desert", shadows=False)
    circuit = replace(
        plain,
        plan=replace(plain.plan, side_roads=(SideRoad([0, 90], 1, gap_m),)),
        look=replace(plain.look, kerb=Kerb(Surface((0, 0, 255), 0, 0), width_m=1, rise_m=0.3)),
    )
    frame = circuit.renderer.render(pose_at(circuit.road, Place(30)))[0][70:130].astype(int)
    is_kerb = frame[..., 2] > frame[..., 0] + 80
    assert is_kerb[:, :160].any()
    assert is_kerb[:, 160:].any() == has_kerb


def test_a_side_road_is_seen_on_its_own_side_and_leaves_the_road_as_it_was():
    plain = open_circuit(0, "desert", shadows=False)
    twinned = replace(plain, plan=replace(plain.plan, side_roads=(SideRoad([0, 60], 1, 0.0),)))
    pose = pose_at(plain.road, Place(20, 4.0))
    before, after = (each.renderer.render(pose)[0].astype(int) for each in (plain, twinned))
    changes = np.abs(after - before)[85:110].mean(axis=(0, 2))
    assert changes[:150].mean() < 1 < 15 < changes[-40:].mean()
