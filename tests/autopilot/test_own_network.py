"""A student's network, from their file or their notebook."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import autopilot
from autopilot import InputError
from autopilot.model.files.card import Card
from autopilot.model.options import Options
from autopilot.model.own_network import build_own, unseen_rows
from autopilot.model.recipes import RECIPES
from autopilot.model.runtime.backend import keras
from autopilot.preprocessing.transform import Transform
from autopilot.training_data import TrainingData
from tests.support.commands import autopilot as command

L = keras.layers
BRIEFLY = {"epochs": 1, "steps": 3, "batch_size": 8, "without": "circuits", "lap": False}
STUDENTS_FILE = """
import keras
from sizes import FILTERS

def build(input_shape):
    image = keras.Input(input_shape)
    x = keras.layers.Conv2D(FILTERS, 5, 4, activation="relu")(image / 255)
    return keras.Model(image, keras.layers.Dense(1)(keras.layers.Flatten()(x)))

def broken(input_shape):
    return keras.layers.Dence(1)

def unstorable(input_shape):
    import tensorflow as tf
    odd = keras.layers.Lambda(lambda x: tf.math.lgamma(x), name="odd")
    return keras.Sequential([odd, keras.layers.Flatten(), keras.layers.Dense(1)])

def forgetful(input_shape):
    keras.Sequential([keras.layers.Dense(1)])

def unflattened(input_shape):
    return keras.Sequential([keras.layers.Dense(1)])

if __name__ == "__main__":
    raise SystemExit("the main block was run")
"""


def ending_in_steering(*layers):
    return keras.Sequential([*layers, L.Flatten(), L.Dense(1)])


def small(input_shape):
    convolution = L.Conv2D(4, 5, 4, activation="relu")
    return ending_in_steering(
        keras.Input(input_shape), convolution, L.BatchNormalization(), L.Dropout(0.2)
    )


class Subclassed(keras.Model):
    def __init__(self):
        super().__init__()
        self.parts = [L.Conv2D(2, 5, 4), L.Dropout(0.1), L.Flatten(), L.Dense(1)]

    def call(self, x):
        for part in self.parts:
            x = part(x)
        return keras.ops.tanh(x)


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "my work").mkdir()
    (tmp_path / "my work" / "model.py").write_text(STUDENTS_FILE)
    (tmp_path / "my work" / "sizes.py").write_text("FILTERS = 3")
    return Path("my work", "model.py")


def test_a_file_is_trained_with_every_option_and_can_be_fine_tuned(lap, project):
    options = (
        "--crop 50:130 --size 64x24 --colour yuv --learning-rate 0.002 --batch-size 6 --steps 3 "
        "--epochs 2 --without flip smear --no-lap"
    )
    assert command("train", "--tracks", lap, "--network", project, *options.split()) == 0
    model = autopilot.load("model.h5")
    assert model.transform.describe() == "rows 50:130, area 64x24, yuv, scaling none"
    assert (model.history["network"], len(model.history["epochs"])) == ("model.py", 2)
    assert keras.models.load_model("model.h5", compile=False).layers[1].filters == 3
    tuned = autopilot.train(lap, start=model, epochs=1, lap=False)
    for settings, rate in ((model.history["settings"], 0.002), (tuned.history["settings"], 0.0004)):
        augmentation = settings["augmentation"]
        assert (settings["learning_rate"], settings["batch_size"]) == (rate, 6)
        assert not augmentation["viewpoints"]["mirror"]
        assert augmentation["effects"][0] == "brightness"  # Its pixels are plain.


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("{}:broken", r"model.py, line 11\): AttributeError: .*Dence"),
        ("{}:unstorable", "The Lambda 'odd' cannot be stored"),
        ("{}:forgetful", "must be a Keras 3 model, not NoneType"),
        ("{}:unflattened", r"shape \(32, 80, 1\), not one steering value"),
        ("{}:absent", "no function 'absent'.*It has: build, broken"),
        ("absent.py", "There is no file absent.py"),
        ("model.h5", "use --from"),
        ("pilotnet|--size|80x32", "cannot be built for colour images of 80x32"),
        ("{}|--segment", "cannot go with"),
        ("{}|--inputs|image,speed", r"--inputs image,speed gives \[\(1,\)\]"),
        ("{}|--without|rain", "no part 'rain'; choose from circuits"),
        ("{}|--crop|100:50", "rows 100:50 are not within"),
        ("{}|--batch-size|0", "batch size must be a whole number"),
        ("{}|--learning-rate|nan", "learning rate must be over 0"),
    ],
)
def test_a_mistake_is_named_before_any_training(lap, project, capsys, options, cause):
    assert command("train", "--tracks", lap, "--network", *options.format(project).split("|")) == 1
    printed = capsys.readouterr()
    assert re.search(cause, printed.err.splitlines()[-1])
    assert "Epoch" not in printed.out
    assert not Path("model.h5").exists()


def test_a_script_that_fails_as_it_is_run_is_told_where_to_put_its_work(lap, project, capsys):
    project.write_text("\nopen('data/driving_log.csv')")
    assert command("train", "--tracks", lap, "--network", project) == 1
    assert re.search("line 2.*FileNotFoundError.*__main__", capsys.readouterr().err)


@pytest.mark.parametrize(
    ("layers", "description"),
    [
        (lambda: [L.Conv2D(1, 3)], "rows 38:134, area 80x32, rgb, scaling log"),
        (lambda: [L.BatchNormalization()], "rows 38:134, area 80x32, rgb, scaling log"),
        (lambda: [L.Rescaling(1 / 255)], "rows 38:134, area 80x32, rgb, scaling none"),
        (
            lambda: [L.Normalization(mean=99, variance=9)],
            "rows 38:134, area 80x32, rgb, scaling none",
        ),
        (lambda: [L.Conv2D(1, 40)], "rows 38:134, area 200x66, rgb, scaling log"),
        (lambda: [L.MaxPooling2D(33)], "rows 38:134, area 200x66, rgb, scaling log"),
        (lambda: [L.Lambda(lambda x: x / 255), L.Cropping2D((9, 0))], "the raw RGB frame"),
        (lambda: [keras.Input((160, 320, 3)), L.Rescaling(1 / 255)], "the raw RGB frame"),
        (
            lambda: [keras.Input((20, 40, 1))],
            "rows 38:134, area 40x20, gray, scaling log",
        ),
    ],
)
def test_a_network_gets_the_input_that_it_was_written_for(layers, description):
    usual = RECIPES["default"].transform
    network, transform = build_own(lambda: ending_in_steering(*layers()), usual, Options())
    assert transform.describe() == description
    assert network.inputs[0].shape[1:] == transform.input_shape


@pytest.mark.parametrize(
    "build",
    [
        Subclassed,
        lambda dropout=0.5: ending_in_steering(L.Dropout(dropout)),
        lambda input_shape=(9, 9, 3): small(input_shape),
    ],
)
def test_the_shape_is_given_only_to_a_function_that_asks_for_it(build):
    network, _ = build_own(build, RECIPES["default"].transform, Options())
    assert network.inputs[0].shape[1:] == (32, 80, 3)


def test_stated_options_win_over_what_the_network_suggests():
    stated, usual = Options(scaling="log", size=(80, 32)), RECIPES["default"].transform
    layers = L.Rescaling(1 / 255), L.Cropping2D((9, 0))
    assert build_own(ending_in_steering(*layers), usual, stated)[1] == usual
    with pytest.raises(InputError, match="takes colour images of 9x9, and the options make"):
        build_own(ending_in_steering(keras.Input((9, 9, 3))), usual, stated)


def test_only_rows_that_the_network_ignores_are_left_out_of_its_batches(lap):
    def unseen(*first, scaling="none"):
        layers = keras.Input((160, 320, 3)), *first, L.Cropping2D(((60, 25), (0, 0)))
        return unseen_rows(ending_in_steering(*layers), Transform(scaling=scaling))

    assert unseen(L.Rescaling(1 / 255)) == (60, 25)
    assert unseen(scaling="local-contrast") == (56, 21)
    assert unseen(scaling="log") == (0, 0)
    assert unseen(L.Lambda(lambda x: x - keras.ops.mean(x, axis=1, keepdims=True))) == (0, 0)
    recipe = replace(RECIPES["baseline"], transform=Transform(), unseen_rows=(60, 25))
    track = autopilot.read(lap)
    batch = TrainingData([track], recipe, 0).batches.order(1)()
    assert np.array_equal(batch.inputs[0][0, 60:135], track.frame(batch.rows[0])[60:135])


def test_slow_batch_normalisation_settles_and_keeps_its_setting(lap):
    normalising = L.BatchNormalization(momentum=0.999)
    network = ending_in_steering(L.AveragePooling2D(8), normalising)
    autopilot.train(lap, network, scaling="none", **BRIEFLY | {"steps": 20})
    assert np.min(normalising.moving_mean) > 20
    assert normalising.momentum == 0.999


def test_training_again_in_one_process_follows_the_seed(lap):
    track = autopilot.read(lap)
    first, other, again = (autopilot.train(track, small, seed=n, **BRIEFLY) for n in (1, 2, 1))
    frame = track.frame(50)
    assert first.steer(frame) == again.steer(frame) != other.steer(frame)


def test_a_subclassed_model_is_trained_and_saved_as_stock_layers(lap, tmp_path):
    network, frame = Subclassed(), autopilot.read(lap, (0, 1)).frame(0)
    model = autopilot.train(lap, network, **BRIEFLY)
    plain = keras.models.load_model(model.save(tmp_path / "m.h5"), compile=False)
    image = model.transform(frame)[None]
    expected = pytest.approx(float(network(image)[0, 0]), abs=1e-4)
    assert float(plain(image)[0, 0]) == expected
    assert model.steer(frame) == expected


def test_a_regulariser_is_part_of_the_loss(lap):
    def size_of_kernel(strength):
        dense = L.Dense(
            1, kernel_initializer="ones", kernel_regularizer=keras.regularizers.L2(strength)
        )
        # It sees only zeros, so nothing but the regulariser can move its kernel.
        network = keras.Sequential([L.GlobalAveragePooling2D(), L.Rescaling(0.0), dense])
        autopilot.train(lap, network, **BRIEFLY)
        return float(np.mean(dense.kernel))

    assert size_of_kernel(1.0) < size_of_kernel(0.0) == 1


def test_our_batches_feed_the_users_own_fit_and_the_result_keeps_its_transform(lap, tmp_path):
    data = autopilot.batches(lap, size=(40, 16), steps=150, batch_size=32, without="lens")
    network = ending_in_steering(
        keras.Input(data.input_shape), L.Conv2D(8, 5, 2, activation="relu")
    )
    network.compile("adam", "mse")
    log = network.fit(data, epochs=2, validation_data=data.validation, verbose=0).history
    assert log["loss"][1] < 0.9 * log["loss"][0]
    loaded = autopilot.load(data.to_model(network).save(tmp_path / "mine.h5"))
    assert loaded.card == Card(data.transform, history=loaded.history)
    assert [each["validation_mse"] for each in loaded.history["epochs"]] == log["val_loss"]
    frame = autopilot.read(lap).frame(9)
    expected = float(network(data.transform(frame)[None])[0, 0])
    assert loaded.steer(frame) == pytest.approx(expected, abs=1e-4)
    with pytest.raises(InputError, match="these batches hold"):
        data.to_model(small((32, 80, 3)))
    with pytest.raises(InputError, match="to_model"):
        autopilot.evaluate(network, lap)
