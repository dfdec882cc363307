from dataclasses import replace

import numpy as np
import pytest

from autopilot.evaluation.recipe_search import RecipeSearch
from autopilot.model.files.assuming import COURSE
from autopilot.model.files.loading import ModelFile
from autopilot.model.networks import without_road_ahead
from autopilot.model.runtime.backend import keras
from autopilot.preprocessing.frames import decode_frame
from autopilot.preprocessing.recordings.reader import read_recording
from autopilot.preprocessing.transform import Transform
from tests.support.commands import SHIPPED_MODEL, autopilot, json_lines
from tests.support.data import road_jpeg
from tests.support.old_models import lambda_config, layer, mean_model


def test_the_search_finds_the_recipe_that_a_model_was_fitted_with(lap, tmp_path):
    recording = read_recording(lap)
    true = Transform(rows=(60, 135), size=(32, 16), colour="old-yuv", scaling="unit")
    inputs = [
        true(recording.frame(r, side)).ravel() for r in range(len(recording)) for side in range(3)
    ]
    labels = (recording.steering[:, None] + (0, 0.2, -0.2)).ravel()
    mean = np.mean(inputs, axis=0)
    centred = inputs - mean
    weights = np.linalg.solve(centred.T @ centred + 0.3 * np.eye(len(mean)), centred.T @ labels)
    model = ModelFile.read(mean_model(tmp_path / "m.h5", shape=true.input_shape))
    search = RecipeSearch(
        model, lambda image: [(image.ravel() - mean) @ weights + labels.mean()], [recording]
    )
    best = search.rank(Transform(size=true.size), {})[0]
    assert replace(best.transform, interpolation="area", blur_px=0) == true
    assert best.problem is None


def test_a_stated_recipe_gives_a_file_of_ours_that_stock_keras_opens(lap, tmp_path, capsys):
    unknown = layer("Lambda", "norm", **lambda_config("refused_global"))
    old = mean_model(tmp_path / "old.h5", [unknown], COURSE.input_shape, weights=(1, 0, 0))
    new = tmp_path / "new.h5"
    recipe = "--crop", "60:135", "--colour", "bgr", "--lambda", "norm=x/255-0.5"
    assert autopilot("import", old, "-o", new, *recipe) == 0
    frame, model = decode_frame(road_jpeg()), ModelFile.read(new)
    expected = pytest.approx(frame[60:135, :, 2].mean() / 255 - 0.5, abs=1e-3)
    assert model.policy(model.card, pytest.fail).predict(frame).steering == expected
    assert float(keras.models.load_model(new)(model.card.transform(frame)[None])[0, 0]) == expected
    assert model.card.speed_mph == 9
    capsys.readouterr()
    assert autopilot("evaluate", new, "--tracks", lap, "--json") == 0
    assert json_lines(capsys)[0]["departures"] > 0


def test_a_model_that_no_recipe_makes_sensible_is_called_broken(lap, tmp_path, capsys):
    scale = layer("Lambda", "l", **lambda_config("reversed"))
    old = mean_model(tmp_path / "old.h5", [scale], weights=(10, 10, 10))
    assert autopilot("import", old, "--tracks", lap, "-o", tmp_path / "new.h5") == 1
    assert "seems to be broken" in capsys.readouterr().err
    assert not (tmp_path / "new.h5").exists()


def test_a_recipe_that_does_not_clearly_beat_straight_is_not_written(lap, tmp_path, capsys):
    """It follows the road's bends faithfully, but far too gently to get round them."""
    shipped = ModelFile.read(SHIPPED_MODEL)
    network = without_road_ahead(shipped.network())
    network.layers[-1].set_weights([each / 12 for each in network.layers[-1].get_weights()])
    network.save(tmp_path / "timid.h5")
    stated = "--crop", "38:134", "--colour", "rgb", "--scale", "log"
    new = tmp_path / "new.h5"
    assert autopilot("import", tmp_path / "timid.h5", "--tracks", lap, "-o", new, *stated) == 1
    assert "not clearly better than never steering" in capsys.readouterr().err
    assert not new.exists()


def test_the_practice_track_is_not_taken_as_evidence(tmp_path, capsys):
    old = mean_model(tmp_path / "old.h5")
    assert autopilot("import", old, "--tracks", "practice", "-o", tmp_path / "new.h5") == 1
    assert "cannot tell a model's preprocessing" in capsys.readouterr().err


def test_an_assumption_is_still_called_one_after_importing(tmp_path):
    assert autopilot("import", mean_model(tmp_path / "old.h5"), "-o", tmp_path / "new.h5") == 0
    ModelFile.read(tmp_path / "new.h5").usual_card((said := []).append)
    assert "assumed: the raw RGB frame" in said[0]


def test_dropout_that_is_always_on_and_frozen_layers_stay_so(tmp_path):
    layers, image = keras.layers, keras.Input((160, 320, 3))
    pooled = layers.Dropout(0.5)(
        layers.Flatten()(layers.AveragePooling2D(20)(image)), training=True
    )
    mean = layers.Dense(1, kernel_initializer=keras.initializers.Constant(1 / 384), trainable=False)
    keras.Model(image, mean(pooled)).save(tmp_path / "old.h5")
    assert autopilot("import", tmp_path / "old.h5", "-o", tmp_path / "new.h5") == 0
    stock, ones = keras.models.load_model(tmp_path / "new.h5"), np.ones((160, 320, 3), np.float32)
    assert np.std(stock(np.stack([ones] * 8))) > 0.01
    assert not stock.trainable_weights
    run = ModelFile.read(tmp_path / "new.h5").run((said := []).append)
    assert run(ones)[0].item() == run(ones)[0].item() == pytest.approx(1, abs=1e-4)
    assert ["is paused here" in each for each in said] == [True]
