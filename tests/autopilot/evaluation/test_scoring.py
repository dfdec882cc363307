from dataclasses import replace

import numpy as np
import pytest

from autopilot import evaluate
from autopilot.evaluation.lighting import shadow_bands
from autopilot.evaluation.scoring import score_always_straight, warp_affinity
from autopilot.model.policy import FunctionPolicy
from autopilot.preprocessing.errors import InputError
from autopilot.preprocessing.geometry.camera import SIMULATOR_CAMERA
from autopilot.preprocessing.recordings.reader import read_recording
from autopilot.worlds.replay import Replay
from autopilot.worlds.views import View
from autopilot.worlds.warped_views import WarpedViews
from tests.support.commands import SAMPLES, SHIPPED_MODEL, autopilot, json_lines
from tests.support.data import write_recording

LAKE = pytest.param(SAMPLES / "lake", marks=pytest.mark.samples)


def echo(recording):
    steering = iter(recording.steering[recording.moving_forward])
    return FunctionPolicy(lambda _: next(steering))


@pytest.mark.parametrize("track", [None, LAKE])
def test_the_recorded_steering_never_leaves_the_path_unless_it_is_late(lap, track):
    recording = read_recording(track or lap)

    def widest_m(delay_s):
        steps = Replay(recording, WarpedViews(recording), delay_s).drive(echo(recording))
        return max(abs(step.truth.offset_m) for step in steps)

    assert widest_m(0) < 1e-6
    assert widest_m(0.25) > 1


def test_going_straight_off_a_circle_departs_when_geometry_says(tmp_path):
    write_recording(tmp_path, ["0.1,1,0,20"] * 200)
    radius_m, speed_mps = 2.87 / np.tan(np.radians(2.5)), 20 * 0.44704
    tangent_s = np.sqrt((radius_m + 3) ** 2 - radius_m**2) / speed_mps
    result = score_always_straight(read_recording(tmp_path, slice(10, None)))
    first = result.departed_at[0]
    assert (first.side, first.row) == ("left", 10 + round(first.time_s * 10))
    assert first.time_s == pytest.approx(tangent_s, abs=0.1)
    assert result.departures_1m > result.departures == 8
    assert (result.seconds, result.autonomy, result.mse) == pytest.approx((18.9, 0, 0.01))


@pytest.mark.samples
def test_always_straight_matches_the_independent_figure():
    assert score_always_straight(read_recording(SAMPLES / "lake")).departures == pytest.approx(
        19, rel=0.1
    )


@pytest.mark.samples
@pytest.mark.parametrize("options", [[], ["--shadows"], ["--low-light"], ["--delay", 100]])
def test_the_shipped_model_drives_real_frames(capsys, options):
    assert (
        autopilot("evaluate", SHIPPED_MODEL, "--tracks", SAMPLES / "lake", "--json", *options) == 0
    )
    (result,) = json_lines(capsys)
    assert (result["departures"], result["autonomy"]) == (0, 100)


def test_gaps_standstill_and_missing_side_cameras_are_coped_with(tmp_path, shipped):
    write_recording(tmp_path, ["0,0,0,0"] * 10 + ["0,1,0,10"] * 40, row="{0},,,{3}")
    recording = read_recording(tmp_path)
    (result,) = evaluate(shipped, recording.take([*range(20), *range(40, 50)]))
    assert (result.seconds, result.warp_affinity) == (pytest.approx(1.8), None)
    with pytest.raises(InputError, match="never drives forward"):
        evaluate(shipped, recording.take(slice(10)))


def test_affinity_tells_a_reader_of_warp_marks_from_an_honest_driver(lap, shipped):
    def by_the_smears(frame):
        detail = np.abs(np.diff(frame[115:135], axis=1))
        return float(detail[:, -25:].mean() - detail[:, :25].mean()) / 5

    recording = read_recording(lap, slice(60))
    assert warp_affinity(FunctionPolicy(by_the_smears), recording) > 0.7
    # The warp leaves out the car's stance, and that alone would count against any driver.
    as_drawn = recording.camera.nose_up()
    recording = replace(recording, manifest=replace(recording.manifest, camera=as_drawn))
    assert abs(warp_affinity(shipped.policy, recording)) < 0.25


def test_shadow_bands_are_as_deep_and_wide_as_stated_and_move():
    bands, grey = shadow_bands(SIMULATOR_CAMERA), np.full((160, 320, 3), 200, np.uint8)
    frames = np.array([bands(View(grey, None, m / 10, 0)) for m in range(100)])
    assert set(np.unique(frames)) == {70, 200}
    assert (frames[:, 65:135] == 70).mean(axis=0) == pytest.approx(0.4, abs=0.02)
    assert (frames[:, :50] == 200).all()


def test_the_table_has_the_floor_and_practice_needs_no_data(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert autopilot("evaluate", SHIPPED_MODEL, "--tracks", "practice", "--rows", "0:300") == 0
    _, model, floor, caveat = capsys.readouterr().out.splitlines()
    assert " 100% " in model
    assert floor.startswith("(always straight)")
    assert "cannot test the throttle" in caveat
