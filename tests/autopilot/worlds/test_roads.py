import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autopilot import InputError
from autopilot.worlds.circuits.circuit import LARGEST_SEED, open_circuit
from autopilot.worlds.circuits.placing import Place, place_of, pose_at
from autopilot.worlds.circuits.road import STEP_M
from tests.support.commands import SAMPLES

JUNGLE = open_circuit("jungle").road


def tightest_m(road):
    return 1 / np.abs(road.curvature_per_m).max()


@pytest.mark.samples
@pytest.mark.parametrize("name", ["lake", "jungle"])
def test_the_named_roads_follow_their_surveys(name):
    survey = np.loadtxt(SAMPLES / "tracks" / f"{name}.csv", delimiter=",", skiprows=1)[:, -8:]
    east_m, north_m, height_m = (survey[:, :3] - survey[0, :3]).T
    road = open_circuit(name).road
    rows = road.rows(2.5 * np.arange(len(survey)))
    ours_m = road.middle_m[rows] - road.middle_m[0]
    assert np.hypot(ours_m[:, 0] - east_m, ours_m[:, 2] - north_m).max() < 1
    assert np.abs(ours_m[:, 1] - height_m).max() < 0.6
    assert np.abs(2 * road.half_width_m[rows] - survey[:, 3]).mean() < 0.2


def test_the_named_roads_have_their_measured_extremes():
    lake = open_circuit("lake").road
    assert (lake.length_m, JUNGLE.length_m) == (1135, 1490)
    assert (tightest_m(lake), tightest_m(JUNGLE)) == pytest.approx((21, 9.5), rel=0.12)
    hills = np.ptp(JUNGLE.middle_m[:, 1]), np.abs(JUNGLE.slope).max(), 1 / JUNGLE.crest_per_m.max()
    assert hills == pytest.approx((30, 0.3, 23), rel=0.1)


@settings(max_examples=25)
@given(st.integers(0, LARGEST_SEED))
def test_any_seed_gives_one_closed_road_that_bends_both_ways(seed):
    road = open_circuit(seed).road
    assert np.array_equal(road.middle_m, open_circuit(str(seed), "dusk").road.middle_m)
    assert road.middle_m[-1] == pytest.approx(road.middle_m[0], abs=1e-6)
    assert np.linalg.norm(np.diff(road.middle_m[:, ::2], axis=0), axis=1) == pytest.approx(
        STEP_M, rel=0.02
    )
    assert min(road.curvature_per_m.max(), -road.curvature_per_m.min()) > 1 / 120


@pytest.mark.parametrize("tens", [0, 10, 250])
def test_grades_run_from_flat_and_wide_to_harder_than_the_jungle(tens):
    easiest, hardest = open_circuit(tens).road, open_circuit(tens + 9).road
    assert not easiest.slope.any()
    assert not easiest.bank.any()
    assert easiest.half_width_m.min() > JUNGLE.half_width_m.max() > hardest.half_width_m.max()
    assert tightest_m(hardest) < tightest_m(JUNGLE)
    assert np.abs(hardest.slope).max() > np.abs(JUNGLE.slope).max()
    assert np.abs(hardest.bank).max() > 0.1


@given(st.floats(0, 3000), st.floats(-4, 4), st.floats(-1, 1), st.booleans())
def test_a_pose_is_found_at_the_place_that_made_it(along_m, offset_m, heading_rad, reverse):
    road, place = JUNGLE.reversed() if reverse else JUNGLE, Place(along_m, offset_m, heading_rad)
    assert place_of(road, pose_at(road, place), along_m - 0.3) == pytest.approx(place, abs=0.02)


@pytest.mark.parametrize("name", ["mountain", -1, 2**31, 1.5, True, "", None, "²"])
def test_an_unknown_circuit_is_refused_with_the_choices(name):
    with pytest.raises(InputError, match="choose lake, jungle, or a seed"):
        open_circuit(name)
