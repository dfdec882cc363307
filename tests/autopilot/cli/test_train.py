import re
from dataclasses import replace

import numpy as np
import pytest

from autopilot.simulator.practice.world import World
from autopilot.simulator.verdict import verdict
from model.backend import keras
from model.card import Card
from model.driver import Driver
from model.loading import ModelFile
from model.networks import build_network
from model.recipes import RECIPES
from model.saving import save_model
from model.training import Training
from preprocessing.recordings.reader import read_recording
from tests.support.commands import WINDOWS, Script, Server, autopilot, json_lines
from tests.support.old_models import lambda_config, layer, mean_model
from tests.support.practice import drive_in_process

DEFAULT = RECIPES["default"]


def test_the_whole_loop_record_train_serve_and_lap(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert autopilot("simulate", "--record", "recordings/mine", "--laps", 2, "--seed", 3) == 0
    assert autopilot("train", "--tracks", "mine", "--epochs", 1) == 0
    assert "left the road 0 times" in capsys.readouterr().out
    assert (tmp_path / "model-loss.png").read_bytes().startswith(b"\x89PNG")
    assert keras.models.load_model("model.h5").output_shape == (None, 1)
    assert ModelFile.read(tmp_path / "model.h5").card.history["tracks"][0]["name"] == "mine"
    with Server("model.h5", "--speed", 28, cwd=tmp_path) as server:
        assert autopilot("simulate", "--port", server.port, "--speed", 28, "--json") == 0
    (result,) = json_lines(capsys)
    assert (result["departures"], len(result["lap_times_s"])) == (0, 1)


def test_an_untrained_model_fails_that_same_lap(tmp_path):
    keras.utils.set_random_seed(0)
    card = Card(DEFAULT.transform)
    save_model(build_network(DEFAULT), card, tmp_path / "m.h5")
    driver = ModelFile.read(tmp_path / "m.h5").driver(card, pytest.fail)
    assert drive_in_process(World(0, "lake", 12.5), driver).departures > 3


@pytest.mark.parametrize(("name", "parameters"), [("nvidia", 252_219), ("baseline", 1_595_511)])
def test_the_published_networks_have_their_published_sizes(name, parameters):
    assert build_network(RECIPES[name]).count_params() == parameters


@pytest.mark.parametrize("name", ["default", "nvidia", "side-cameras"])
def test_one_seed_gives_one_model(lap, name):
    recipe = replace(RECIPES[name], epochs=1, steps_per_epoch=3, batch_size=16)

    def weights():
        training = Training([read_recording(lap)], recipe, 7, lambda *_: 0)
        return training.run(lambda: None, lambda _: None).network.get_weights()

    assert all(map(np.array_equal, weights(), weights()))


def test_the_checkpoint_that_drives_best_is_kept_and_a_tie_goes_to_the_later(lap):
    recording, costs, steering = read_recording(lap), iter([1, 1, 3]), []

    def cost(driver, _):
        steering.append(driver.steer(recording.frame(0)))
        return next(costs)

    recipe = replace(DEFAULT, epochs=3, steps_per_epoch=10)
    outcome = Training([recording], recipe, 0, cost).run(lambda: None, lambda _: None)
    kept = float(outcome.network(recipe.transform(recording.frame(0))[None])[0, 0])
    assert outcome.chosen_epoch == 2
    assert abs(kept - steering[1]) < 1e-5 < abs(kept - steering[2])


@pytest.mark.skipif(WINDOWS, reason="Ctrl-C cannot be sent to a single process on Windows")
def test_ctrl_c_keeps_the_best_so_far_and_the_earlier_model(lap, tmp_path):
    (tmp_path / "model.h5").write_text("earlier")
    arguments = "--tracks", lap, "--recipe", "normalized", "--epochs", 500
    with Script("train.py", *arguments, cwd=tmp_path) as training:
        training.wait_for("Epoch 1/500.* s left")
        assert training.interrupt() == 0
    history = ModelFile.read(tmp_path / "model.h5").card.history
    assert re.search(r"already seen driving.*always straight: [1-9]", training.output)
    assert history["interrupted"]
    assert history["chosen_epoch"] >= 1
    assert (tmp_path / "model.1.h5").read_text() == "earlier"


def test_an_old_model_can_be_fine_tuned(lap, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    scale = layer("Lambda", "l", **lambda_config("scale"))
    old = mean_model(tmp_path / "old.h5", [scale], weights=(0.3, 0.3, 0.3))
    assert autopilot("train", "--tracks", lap, "--from", old, "--epochs", 1, "-o", "new.h5") == 0
    card = ModelFile.read(tmp_path / "new.h5").card
    assert (card.history["recipe"], card.transform.size) == ("from old.h5", (320, 160))
    assert len(card.history["epochs"]) == 1


def test_constant_and_wrong_way_steering_are_warned_of(lap, shipped):
    def last_line(predict):
        return verdict(Driver(shipped.transform, predict), [read_recording(lap, slice(150))])[-1]

    assert "constant +0.10" in last_line(lambda _: 0.1)
    assert "wrong way" in last_line(lambda image: -shipped.predict(image))
    assert "Warning" not in last_line(shipped.predict)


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
