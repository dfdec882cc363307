import re
from dataclasses import replace

import numpy as np
import pytest

from autopilot import lap as drive_lap
from autopilot.evaluation.open_loop import open_loop_score
from autopilot.evaluation.verdict import verdict
from autopilot.model.ablation import without_circuits
from autopilot.model.adapting import for_fine_tuning, with_backbone, with_road_head
from autopilot.model.files.assuming import COURSE
from autopilot.model.files.card import Card
from autopilot.model.files.loading import ModelFile
from autopilot.model.networks import build_network
from autopilot.model.policy import FunctionPolicy
from autopilot.model.recipes import RECIPES
from autopilot.model.runtime.backend import keras
from autopilot.model.training.validation import Validation
from autopilot.preprocessing.recordings.reader import read_recording
from tests.support.commands import SHIPPED_MODEL, WINDOWS, Script, Server, autopilot, json_lines
from tests.support.data import snapshot, write_recording
from tests.support.networks import save_model, trained
from tests.support.old_models import lambda_config, layer, mean_model

DEFAULT = RECIPES["default"]


def test_the_whole_loop_record_train_serve_and_lap(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert autopilot("simulate", "--record", "recordings/mine", "--seed", 3) == 0
    monkeypatch.setattr("autopilot.lapping._BRIEFLY_S", 1)
    assert autopilot("train", "--tracks", "mine", "--epochs", 1, "--steps", 400) == 0
    printed, said = capsys.readouterr()
    assert "75% of each batch is views of generated circuits" in said
    assert re.search(r"of held-out driving.*always straight: \d", printed)
    assert re.search(r"In 3D at 20 mph\. Lake: .*\. Jungle: ", printed)
    assert (tmp_path / "model-loss.png").read_bytes().startswith(b"\x89PNG")
    assert keras.models.load_model("model.h5").output_shape == [(None, 1), (None, 15)]
    assert ModelFile.read(tmp_path / "model.h5").card.history["tracks"][0]["name"] == "mine"
    with Server("model.h5", "--speed", 28, cwd=tmp_path) as server:
        assert autopilot("simulate", "--port", server.port, "--laps", 0.1, "--json") == 0
    assert autopilot("lap", "--circuit", 3, "--look", "lake", "--speed", 28, "--json") == 0
    served, lapped = json_lines(capsys)
    assert served["departures"] == lapped["departures"] == 0 < lapped["lap_s"]


def test_an_untrained_model_fails_that_same_lap(tmp_path):
    keras.utils.set_random_seed(0)
    card = Card(DEFAULT.transform)
    save_model(build_network(DEFAULT), card, tmp_path / "m.h5")
    assert drive_lap(tmp_path / "m.h5", 3, speed_mph=28, look="lake")[0].departures > 3


@pytest.mark.parametrize(("name", "parameters"), [("nvidia", 252_219), ("baseline", 1_595_511)])
def test_the_published_networks_have_their_published_sizes(name, parameters):
    assert build_network(RECIPES[name]).count_params() == parameters


@pytest.mark.parametrize("name", ["default", "nvidia", "side-cameras"])
def test_one_seed_gives_one_model(lap, name):
    recipe = replace(RECIPES[name], epochs=1, steps_per_epoch=3, batch_size=16)

    def weights(seed):
        return trained(read_recording(lap), recipe, seed)[0].get_weights()

    first = weights(7)
    assert all(map(np.array_equal, first, weights(7)))
    assert not np.array_equal(first[0], weights(8)[0])


@pytest.mark.parametrize(
    "drives",
    [
        [(0, 0.4), (0, 0.42), (0, 0.6)],
        [(0, 0.6), (0, 0.4), (5, 0.4)],
        [(0, 0.06), (0, 0.09), (1, 0.06)],
    ],
)
def test_a_later_checkpoint_is_kept_unless_it_clearly_drives_worse(lap, drives):
    recording, drives, steering = read_recording(lap), iter(drives), []

    def validate(policy):
        steering.append(policy.predict(recording.frame(0)).steering)
        return Validation(-len(steering), *next(drives))

    recipe = replace(without_circuits(DEFAULT), epochs=3, steps_per_epoch=10)
    network, outcome = trained(recording, recipe, 0, validate)
    kept = float(network(recipe.transform(recording.frame(0))[None])[0, 0])
    assert outcome.chosen_epoch == 2
    assert abs(kept - steering[1]) < 1e-5 < abs(kept - steering[2])


@pytest.mark.skipif(WINDOWS, reason="Ctrl-C cannot be sent to a single process on Windows")
def test_ctrl_c_keeps_the_best_so_far_and_the_earlier_model(lap, tmp_path):
    (tmp_path / "model.h5").write_text("earlier")
    (tmp_path / "model-loss.png").write_text("its plot")
    arguments = "--tracks", lap, "--recipe", "normalized", "--epochs", 500, "--no-lap"
    with Script("train.py", *arguments, cwd=tmp_path) as training:
        training.wait_for("Epoch 1/500.* s left")
        assert training.interrupt() == 0
    history = ModelFile.read(tmp_path / "model.h5").card.history
    assert re.search(r"already seen driving.*always straight: [1-9]", training.output)
    assert history["interrupted"]
    assert history["chosen_epoch"] >= 1
    assert (tmp_path / "model.1.h5").read_text() == "earlier"
    assert (tmp_path / "model.1-loss.png").read_text() == "its plot"


@pytest.mark.parametrize("options", [[], ["--from", SHIPPED_MODEL]])
def test_ctrl_c_before_the_first_scored_epoch_changes_nothing(
    lap, tmp_path, monkeypatch, capsys, options
):
    def press_ctrl_c(_):
        raise KeyboardInterrupt

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("tqdm.tqdm.update", press_ctrl_c)  # Called after each step.
    (tmp_path / "model.h5").write_text("earlier")
    assert autopilot("train", "--tracks", lap, *options) == 130
    assert "nothing was written" in capsys.readouterr().err
    assert snapshot(tmp_path) == {tmp_path / "model.h5": b"earlier"}


@pytest.mark.parametrize(
    ("step_ms", "reason"), [(100, "too little to judge"), (1000, "form no path")]
)
def test_no_departures_are_claimed_without_the_driving_to_show_it(
    tmp_path, monkeypatch, capsys, step_ms, reason
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(RECIPES, "default", replace(without_circuits(DEFAULT), steps_per_epoch=3))
    write_recording(tmp_path / "t", ["0.1,1,0,20"] * 30, step_ms=step_ms)
    assert autopilot("train", "--tracks", "t", "--epochs", 1, "--no-lap") == 0
    printed = capsys.readouterr().out
    assert reason in printed
    assert not re.search("left the road|0 departures", printed)


def test_fine_tuning_teaches_an_old_model_and_records_how(lap, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Validation, "cost", 0)  # The epoch wins.
    scale = layer("Lambda", "l", **lambda_config("scale"))
    old = mean_model(tmp_path / "old.h5", [scale], COURSE.input_shape, weights=(0, 2, 2))
    options = "--from", old, "--epochs", 1, "--no-lap", "-o", "new.h5"
    assert autopilot("train", "--tracks", lap, *options) == 0
    before, after = ModelFile.read(old), ModelFile.read(tmp_path / "new.h5")
    card, recording = after.card, read_recording(lap, slice(None, None, 10))
    errors = [
        open_loop_score(each.policy(card, print), [recording]).mse for each in (before, after)
    ]
    assert errors[1] < 0.99 * errors[0]
    assert len(card.history["epochs"]) == 1
    assert card.transform == before.usual_card(print).transform
    assert (card.history["recipe"], card.history["settings"]["architecture"]) == (
        "from old.h5",
        None,
    )


def test_a_wholly_frozen_model_is_refused_and_not_called_tuned(lap, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    layers = keras.layers.GlobalAveragePooling2D(), keras.layers.Dense(1, trainable=False)
    keras.Sequential([keras.Input((160, 320, 3)), *layers]).save("frozen.h5")
    assert autopilot("train", "--tracks", lap, "--from", "frozen.h5") == 1
    assert "is frozen, so it cannot learn" in capsys.readouterr().err
    assert not (tmp_path / "model.h5").exists()


@pytest.mark.parametrize("own", [DEFAULT, with_backbone(DEFAULT)])
def test_our_own_models_are_fine_tuned_as_they_were_trained(own):
    recipe = for_fine_tuning(Card(own.transform), ["road", "road_ahead"])
    assert recipe.augmentation == with_road_head(own).augmentation
    assert (recipe.bend_gain, recipe.optimiser) == (own.bend_gain, own.optimiser)
    assert recipe.learning_rate < own.learning_rate


def test_constant_and_wrong_way_steering_are_warned_of(lap, shipped):
    def last_line(steer):
        return verdict(FunctionPolicy(steer), [read_recording(lap, slice(150))])[-1]

    assert "constant +0.10" in last_line(lambda _: 0.1)
    assert "wrong way" in last_line(lambda frame: -shipped.steer(frame))
    assert "not clearly better" in last_line(lambda frame: shipped.steer(frame) / 15 + 0.02)
    assert "Warning" not in last_line(shipped.steer)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ([], "There is no track 'track1'. To record one"),
        (["--recipe", "best"], "choose from default"),
        (["-o", "model.keras"], "must be like model.h5"),
    ],
)
def test_bad_input_is_refused_before_any_training(tmp_path, monkeypatch, capsys, options, cause):
    monkeypatch.chdir(tmp_path)
    assert autopilot("train", "--tracks", "track1", *options) == 1
    assert cause in capsys.readouterr().err
    assert not list(tmp_path.iterdir())
