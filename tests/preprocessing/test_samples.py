import itertools
from dataclasses import replace

import numpy as np
import pytest

from autopilot.model.adapting import for_camera, for_fine_tuning, with_backbone
from autopilot.model.files.assuming import COURSE
from autopilot.model.files.card import Card
from autopilot.model.recipes import RECIPES
from autopilot.preprocessing.errors import InputError
from autopilot.preprocessing.geometry.car import SIMULATOR_CAR
from autopilot.preprocessing.geometry.road_ahead import RoadAhead
from autopilot.preprocessing.recordings.manifest import Manifest
from autopilot.preprocessing.recordings.reader import read_recording
from autopilot.preprocessing.samples.augmentation import Augmentation, Viewpoints
from autopilot.preprocessing.samples.balancing import balanced_chances
from autopilot.preprocessing.samples.effects import brightness
from autopilot.preprocessing.samples.paths import PathsAhead
from autopilot.preprocessing.samples.pool import FramePool
from autopilot.preprocessing.samples.sampler import Sampler
from autopilot.preprocessing.samples.split import split_at_random, split_by_time
from autopilot.preprocessing.samples.viewpoints import Poses
from autopilot.preprocessing.transform import COLOURS, INTERPOLATIONS, SCALINGS, Transform
from tests.support.data import write_recording

DEFAULT = RECIPES["default"]


def first_batch(recording, augmentation, size=64, seed=0):
    sampler = Sampler([recording], DEFAULT.transform, augmentation, np.random.default_rng(seed))
    return sampler.batch(size)


def test_held_out_rows_are_whole_stretches_apart_from_the_training_rows(lap):
    recording = read_recording(lap)
    training, held_out = split_by_time(recording)
    assert len(held_out) == pytest.approx(len(recording) / 10, abs=2)
    assert len(held_out.stretches) == 1
    assert np.abs(training.time_s[:, None] - held_out.time_s).min() >= 1


def test_path_labels_smooth_keyboard_pulses(tmp_path):
    write_recording(tmp_path, ["0.4,1,0,20", "0,1,0,20"] * 30)
    paths = PathsAhead.of(read_recording(tmp_path))
    labels = SIMULATOR_CAR.steering_toward(paths.aim_right_m, paths.aim_ahead_m)[paths.known]
    assert labels == pytest.approx(0.2, abs=0.04)
    assert not paths.known[-1]


def test_side_cameras_are_corrected_toward_the_centre(lap):
    recording = read_recording(lap).take([3])
    batch = first_batch(recording, Augmentation(side_correction=0.25), size=3)
    for side, correction in enumerate((0, 0.25, -0.25)):
        image = DEFAULT.transform.shrink(recording.frame(0, side))
        (label,) = batch.steering[(batch.images == image).all(axis=(1, 2, 3))]
        assert label == pytest.approx(recording.steering[0] + correction, abs=1e-6)


def test_a_flipped_image_has_its_steering_negated(lap):
    recording = read_recording(lap)
    recording = recording.take([recording.steering.argmax()])
    batch = first_batch(recording, Augmentation(flip=True))
    left, right = batch.images[batch.steering < 0], batch.images[batch.steering > 0]
    assert np.array_equal(left[0, :, ::-1], right[0])
    assert np.array_equal(right[0], DEFAULT.transform.shrink(recording.frame(0)))


def test_batches_follow_the_seed(lap):
    recording = read_recording(lap)
    one, again, other = (first_batch(recording, DEFAULT.augmentation, seed=n) for n in (1, 1, 2))
    assert np.array_equal(one.images, again.images)
    assert not np.array_equal(one.images, other.images)


def test_streaks_do_not_tell_which_way_a_view_was_warped(lap):
    recording = read_recording(lap)
    settings = Viewpoints(one_camera_offset_m=1, side_cameras=False, smeared_share=0)
    batch = first_batch(recording, Augmentation(viewpoints=settings), size=400)
    offset_m = RoadAhead(batch.road_ahead).offset_m
    contrast = np.abs(np.diff(batch.images[:, 16:].astype(float), axis=2)).mean(axis=(1, 3))
    left, right = contrast[:, :4].mean(axis=1), contrast[:, -4:].mean(axis=1)
    assert np.median(left[np.abs(offset_m) > 1]) < np.median(left[np.abs(offset_m) < 0.2]) / 2
    assert abs(np.corrcoef(offset_m, left - right)[0, 1]) < 0.2


def test_recorded_views_come_in_twos_of_which_half_share_a_pose(lap):
    batch = first_batch(read_recording(lap), DEFAULT.augmentation, size=201)
    other, share_pose = batch.twins
    assert (other != np.arange(201)).sum() == 200
    assert set(batch.rows[1::2] - batch.rows[:-1:2]) - {0} == {1}
    headings_rad = RoadAhead(batch.road_ahead).heading_rad
    assert np.array_equal((headings_rad == headings_rad[other])[:200], share_pose[:200])
    assert share_pose.sum() == 100


def test_twins_never_span_a_gap_in_the_recording(lap):
    recording = read_recording(lap)
    paths = PathsAhead.of(recording.take([*range(60), *range(120, 180)]))
    assert paths.goes_on[[0, 60]].all()
    assert not paths.goes_on[[59, 119]].any()


def test_the_road_ahead_of_recorded_views_agrees_with_their_steering(lap):
    batch = first_batch(read_recording(lap), DEFAULT.augmentation, size=201)
    steering = RoadAhead(np.nan_to_num(batch.road_ahead)).steering("centre")
    is_known = np.isfinite(RoadAhead(batch.road_ahead).bends_per_m[:, 0])
    assert is_known.mean() > 0.3
    assert np.abs(steering - batch.steering)[is_known].mean() < batch.steering.std() / 5


def test_a_car_that_never_moves_is_refused(tmp_path):
    write_recording(tmp_path, ["0,0,0,0"] * 20)
    with pytest.raises(InputError, match="nothing to learn from"):
        first_batch(read_recording(tmp_path), DEFAULT.augmentation)


def test_full_balancing_draws_rare_and_common_steering_alike():
    steering = np.array([0.0] * 90 + [0.5] * 10)
    assert balanced_chances(steering, 1)[90:].sum() == pytest.approx(0.5)
    assert balanced_chances(steering, 0)[90:].sum() == pytest.approx(0.1)


def test_brightening_clips_and_does_not_wrap():
    assert brightness(np.full((50, 2, 2, 3), 250, np.uint8), np.random.default_rng(0)).min() >= 199


def test_the_pool_stops_growing_at_its_capacity():
    loads = []
    pool = FramePool(lambda key: loads.append(key) or np.full(10, key, np.uint8), capacity_bytes=20)
    assert [pool[key][0] for key in (1, 2, 3, 1, 2, 3)] == [1, 2, 3, 1, 2, 3]
    assert loads == [1, 2, 3, 3]


@pytest.mark.parametrize("scaling", SCALINGS)
def test_a_flat_frame_gives_a_finite_input(scaling):
    network_input = Transform(size=(80, 32), scaling=scaling)(np.zeros((160, 320, 3), np.uint8))
    assert (network_input.shape, network_input.dtype) == ((32, 80, 3), np.float32)
    assert np.isfinite(network_input).all()


def unmoved_view(recording, transform):
    """The network input of a synthesised view from the recorded pose, and that of its frame."""
    views = Augmentation(viewpoints=Viewpoints(smeared_share=0))
    sampler = Sampler([recording], transform, views, np.random.default_rng(0))
    batch = sampler.batch(1)
    return batch.inputs[0][0], transform(recording.frame(batch.rows[0]))


@pytest.fixture
def centre_only(lap, monkeypatch):
    monkeypatch.setattr(Poses, "draw", lambda *_: Poses.unmoved())
    recording = read_recording(lap, slice(100, 130))
    return replace(recording, images=np.where([True, False, False], recording.images, ""))


@pytest.mark.parametrize("colour", COLOURS)
def test_an_unmoved_view_is_what_driving_sees_with_any_settings(centre_only, colour):
    shapes = itertools.cycle(
        [((60, 135), (200, 66)), ((0, 160), (320, 160)), ((40, 150), (32, 16))]
    )
    scalings = itertools.cycle([*SCALINGS, "none"])
    for how, blur_px, first in itertools.product(INTERPOLATIONS, (0, 3, 5), (False, True)):
        transform = Transform(
            (320, 160), *next(shapes), how, blur_px, colour, first, next(scalings)
        )
        view, seen = unmoved_view(centre_only, transform)
        assert np.abs(view - seen).mean() < 0.002 * seen.std(), transform


def test_the_road_warped_from_a_side_camera_lies_where_the_centre_one_sees_it(lap, monkeypatch):
    def mismatch():
        batch = first_batch(recording, views)
        seen = np.stack([DEFAULT.transform.shrink(recording.frame(row)) for row in batch.rows])
        return np.abs(batch.images - seen.astype(float))[:, 8:20, 15:-15].mean()

    still = Poses(*np.zeros((4, 64, 1), np.float32), mirror=np.ones((64, 1), np.float32))
    monkeypatch.setattr(Poses, "draw", lambda *_: still)
    recording, views = read_recording(lap), Augmentation(viewpoints=Viewpoints(smeared_share=0))
    with_the_stance = mismatch()
    monkeypatch.setattr("autopilot.preprocessing.geometry.camera.STANCE_RAD", 0.0)
    assert with_the_stance < 0.9 * mismatch()


@pytest.mark.parametrize("recipe", [DEFAULT, with_backbone(DEFAULT)])
def test_the_quick_unmoved_view_is_close_to_what_driving_sees(centre_only, recipe):
    view, seen = unmoved_view(centre_only, recipe.transform)
    assert np.corrcoef(view.ravel(), seen.ravel())[0, 1] > 0.98
    assert np.abs(view - seen).mean() < 0.12 * seen.std()


@pytest.mark.parametrize("name", [*RECIPES, "fine-tuning", "real car"])
def test_no_recipe_draws_a_reversing_row_however_the_rows_are_split(tmp_path, name):
    backing = ["-0.9,0,1,0.5,2"] + [f"-0.9,0,1,{min(n, 9)},2" for n in range(1, 60)]
    controls = [*["0.1,1,0,20,4"] * 100, *backing, *[f"0.1,1,0,{n / 5},4" for n in range(100)]]
    write_recording(
        tmp_path, controls, header="center,left,right,steering,throttle,brake,speed,gear"
    )
    recipe = RECIPES.get(name) or for_fine_tuning(Card(COURSE), ())
    if name == "real car":
        (tmp_path / "recording.json").write_text(Manifest.of_real_car((320, 160), ()).to_json())
    recording, rng = read_recording(tmp_path), np.random.default_rng(0)
    recipe = for_camera(recipe, [recording], keep_transform=True)
    for rows, _ in (split_by_time(recording), split_at_random(recording, rng)):
        drawn = Sampler([rows], recipe.transform, recipe.augmentation, rng).batch(100).rows
        assert set(rows.steering[drawn]) == {0.1}
