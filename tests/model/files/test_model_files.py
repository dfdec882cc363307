import json
import os
from dataclasses import replace
from pathlib import Path

import h5py
import numpy as np
import pytest

from autopilot import Model, load
from autopilot.model.files.assuming import COURSE, RAW_FRAME
from autopilot.model.files.card import Card
from autopilot.model.files.loading import ModelFile
from autopilot.model.files.saving import stored
from autopilot.model.runtime.backend import keras, tf
from autopilot.model.runtime.engine import ConversionError
from autopilot.preprocessing.errors import InputError
from autopilot.preprocessing.frames import decode_frame
from autopilot.preprocessing.transform import Transform
from tests.support.commands import SHIPPED_MODEL
from tests.support.data import road_jpeg
from tests.support.networks import save_model
from tests.support.old_models import lambda_config, layer, mean_model, sequential, write_h5

RNG = np.random.default_rng(0)
IMAGE = RNG.random((12, 16, 3), np.float32)


def output_of(path, image=IMAGE, formulas=None):
    return float(ModelFile.read(path, formulas).network()(image[None])[0, 0])


def test_the_engine_equals_stock_keras_on_the_shipped_model(shipped):
    stock = keras.models.load_model(SHIPPED_MODEL)
    assert not any(isinstance(each, keras.layers.Lambda) for each in stock.layers)
    frames = [decode_frame(road_jpeg(right_m)) for right_m in (-2, 0, 2)]
    expected = np.ravel(stock(np.stack([shipped.transform(frame) for frame in frames]))[0])
    assert [shipped.steer(frame) for frame in frames] == pytest.approx(expected, abs=1e-4)
    assert expected[0] > 0.1 > -0.1 > expected[2]


@pytest.mark.parametrize("apart", [False, True])
def test_keras_1_layers_compute_what_they_did(tmp_path, apart):
    kernel, bias, dense = (
        RNG.normal(size=(2, 2, 3, 4)),
        RNG.normal(size=4),
        RNG.normal(size=(96, 1)),
    )
    norm = [RNG.uniform(0.5, 2, 4) for _ in range(4)]
    layers = [
        layer("Lambda", "lambda_1", **lambda_config("scale", raw_text=True)),
        layer("Cropping2D", "crop", cropping=[[4, 2], [0, 0]]),
        layer("Convolution2D", "conv", nb_filter=4, nb_row=2, nb_col=2, subsample=[2, 2]),
        layer("BatchNormalization", "norm", mode=0, axis=-1, epsilon=0.01),
        layer("LeakyReLU", "leaky", alpha=0.2),
        layer("Dropout", "drop", p=0.5),
        layer("Flatten", "flat"),
        layer("Dense", "dense", output_dim=1, activation="linear", bias=False),
    ]
    config = sequential(layers, IMAGE.shape)
    weights = {"conv": [kernel, bias], "norm": norm, "dense": [dense]}
    if apart:  # Weights saved in another run of the script carry other numbers.
        write_h5(tmp_path / "model.h5", None, {f"{name}_7": w for name, w in weights.items()})
        (path := tmp_path / "model.json").write_text(json.dumps(json.dumps(config)))
    else:
        path = write_h5(tmp_path / "model.h5", config, weights)
    patches = (IMAGE / 127.5 - 1)[4:-2].reshape(3, 2, 8, 2, 3)
    convolved = np.einsum("hywxc,yxcf->hwf", patches, kernel) + bias
    normalised = (convolved - norm[2]) / np.sqrt(norm[3] + 0.01) * norm[0] + norm[1]
    expected = np.maximum(normalised, 0.2 * normalised).ravel() @ dense
    assert output_of(path) == pytest.approx(expected.item(), abs=1e-3)


@pytest.mark.parametrize("name", ["model.h5", "model.keras", "model.weights.h5"])
def test_branching_and_nested_keras_3_networks_are_read(tmp_path, name):
    layers = keras.layers
    image = keras.Input(IMAGE.shape)
    inner = keras.Sequential(
        [keras.Input(IMAGE.shape), layers.Conv2D(3, 3, padding="same"), layers.PReLU()]
    )
    scaled = layers.Lambda(lambda x: x * 2 - 0.5)(image)
    joined = layers.Add()([inner(scaled), layers.Conv2D(3, 1, activation="elu")(scaled)])
    network = keras.Model(image, layers.Dense(1)(layers.Flatten()(layers.MaxPooling2D()(joined))))
    if "weights" in name:
        network.save_weights(tmp_path / name)
        (tmp_path / "model.json").write_text(network.to_json())
    else:
        network.save(tmp_path / name)
    assert output_of(tmp_path / name) == pytest.approx(float(network(IMAGE[None])[0, 0]), abs=1e-5)


def test_a_resizing_lambda_has_tensorflow_1s_pixel_centres(tmp_path):
    path = mean_model(
        tmp_path / "m.h5", [layer("Lambda", "l", **lambda_config("resize"))], IMAGE.shape
    )
    old, new = (
        resize(IMAGE, (66, 200)).numpy().mean() * 3
        for resize in (tf.compat.v1.image.resize, tf.image.resize)
    )
    assert abs(output_of(path) - old) < 1e-4 < abs(new - old)


def test_an_unknown_lambda_is_refused_by_name_until_it_is_stated(tmp_path):
    unknown = layer("Lambda", "mystery", **lambda_config("refused_global"))
    path = mean_model(tmp_path / "m.h5", [unknown], IMAGE.shape)
    with pytest.raises(InputError, match=r"'mystery'.*--lambda"):
        ModelFile.read(path)
    assert output_of(path, formulas={"mystery": "x / 3"}) == pytest.approx(IMAGE.mean(), abs=1e-5)


@pytest.mark.parametrize("way", ["link", "storage", "activation", "class"])
def test_a_file_cannot_lead_to_other_files_or_code(tmp_path, way):
    first = {
        "activation": [layer("Activation", "a", activation={"module": "os", "config": "getcwd"})],
        "class": [layer("TFSMLayer", "a", filepath=str(tmp_path))],
    }
    path = mean_model(tmp_path / "m.h5", first.get(way, []))
    with h5py.File(path, "r+") as file:
        if way == "link":
            file["model_weights/more"] = h5py.ExternalLink(str(mean_model(tmp_path / "o.h5")), "/")
        if way == "storage":
            file.create_dataset("more", (4,), "u1", external=[(str(tmp_path / "other"), 0, 4)])
    with pytest.raises(InputError, match=r"other files|custom object|not supported"):
        ModelFile.read(path)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: None, "There is no model file"),
        (lambda path: path.write_bytes(b""), "empty"),
        (lambda path: path.write_bytes(SHIPPED_MODEL.read_bytes()[:9000]), "cut off"),
        (lambda path: path.write_text("version https://git-lfs.github.com/spec/v1"), "Git LFS"),
        (lambda path: write_h5(path, None, {"dense": [[1]]}), "weights but no architecture"),
        (lambda path: mean_model(path, shape=(784,)), r"inputs of shape \(784,\)"),
        (lambda path: mean_model(path, outputs=2), r"outputs of shape \(2,\)"),
        (lambda path: mean_model(path, weights=(1, 1)), "needs weights of"),
    ],
)
def test_an_unusable_file_gets_a_one_line_cause(tmp_path, make, cause):
    make(tmp_path / "m.h5")
    with pytest.raises(InputError, match=cause) as refusal:
        ModelFile.read(tmp_path / "m.h5").network()
    assert "\n" not in str(refusal.value)


def rescaling(name, scale, offset):
    return layer("Rescaling", name, scale=scale, offset=offset)


SIGNED = layer("Lambda", "l", **lambda_config("scale"))
YUV = Transform(rows=(60, 135), size=(200, 66), interpolation="bilinear", colour="yuv")


@pytest.mark.parametrize(
    ("first", "version", "transform"),
    [
        ([], "2.4.0", RAW_FRAME),
        ([rescaling("r", 1.0, 0.0)], "2.4.0", COURSE),
        ([SIGNED], "2.2.4", YUV),
        ([SIGNED], "1.2.1", replace(YUV, colour="old-yuv")),
        ([rescaling("r", 1 / 255, -0.5), rescaling("s", 2.0, 0.0)], "2.15.0", YUV),
    ],
)
def test_other_peoples_models_get_the_usual_recipe_and_it_is_said(
    tmp_path, first, version, transform
):
    path = mean_model(tmp_path / "m.h5", first, transform.input_shape, version=version)
    card = ModelFile.read(path).usual_card((said := []).append)
    assert (card.transform, card.speed_mph, card.is_assumed) == (transform, 9, True)
    assert f"assumed: {transform.describe()}" in said[0]


def test_a_model_of_no_usual_kind_gets_the_import_command(tmp_path):
    path = mean_model(tmp_path / "m.h5", [rescaling("r", 1 / 255, -0.5)], COURSE.input_shape)
    with pytest.raises(InputError, match=r"autopilot import .*m.h5.? --tracks"):
        ModelFile.read(path).usual_card(pytest.fail)


def test_the_cache_follows_the_content_and_is_rebuilt_when_damaged(tmp_path, monkeypatch):
    monkeypatch.setenv("AUTOPILOT_CACHE", str(tmp_path / "cache"))

    def steering(weight):
        path = mean_model(tmp_path / "m.h5", shape=IMAGE.shape, weights=(weight, 0, 0))
        return ModelFile.read(path).run(pytest.fail)(np.ones_like(IMAGE))[0].item()

    assert (steering(1), steering(2)) == pytest.approx((1, 2))
    first, second = Path(os.environ["AUTOPILOT_CACHE"]).iterdir()
    first.write_bytes(second.read_bytes())
    second.write_bytes(second.read_bytes()[:-9])
    assert (steering(1), steering(2)) == pytest.approx((1, 2))


def test_a_network_that_cannot_be_converted_runs_on_keras_with_a_notice(tmp_path, monkeypatch):
    def refuse(*_):
        raise ConversionError("LiteRT cannot convert it")

    monkeypatch.setattr("autopilot.model.runtime.conversion.to_litert", refuse)
    model, said = (
        ModelFile.read(mean_model(tmp_path / "m.h5", shape=IMAGE.shape, weights=(7, 0, 0))),
        [],
    )
    assert model.run(said.append)(np.ones_like(IMAGE))[0].item() == pytest.approx(7)
    assert "runs on Keras" in said[0]


def test_a_converters_passing_failure_is_not_remembered_as_no_saliency(tmp_path, monkeypatch):
    monkeypatch.setenv("AUTOPILOT_CACHE", str(tmp_path))
    model = load(SHIPPED_MODEL)
    assert model.policy
    with monkeypatch.context() as failing:
        failing.setattr(tf.lite, "TFLiteConverter", None)
        assert model.saliency() is None
    assert model.saliency()(decode_frame(road_jpeg())).salient.max() > 200


def test_saving_keeps_every_earlier_model_and_a_failure_changes_nothing(tmp_path, monkeypatch):
    model, path = ModelFile.read(SHIPPED_MODEL), tmp_path / "model.h5"
    network = model.network()
    for content in ("first", "second"):
        path.write_text(content)
        save_model(network, model.card, path)
    assert [each.read_text() for each in sorted(tmp_path.glob("model.?.h5"))] == ["first", "second"]
    assert ModelFile.read(path).card == model.card
    before = {each: each.read_bytes() for each in tmp_path.iterdir()}

    def fill_the_disk(scratch, _):
        scratch.write_text("half")
        raise OSError("No space left on device")

    filled = Model("made", stored(network, model.card), model.card)
    monkeypatch.setattr(Path, "write_bytes", fill_the_disk)
    with pytest.raises(InputError, match="No space"):
        next(filled.write(path))
    assert {each: each.read_bytes() for each in tmp_path.iterdir()} == before


def test_saliency_lands_on_what_excites_the_network_through_both_crops(tmp_path):
    layers = keras.layers
    ones = {"kernel_initializer": "ones", "activation": "relu"}
    network = keras.Sequential(
        [
            keras.Input(COURSE.input_shape),
            layers.Cropping2D(((10, 0), (20, 0))),
            layers.Conv2D(2, 5, 2, **ones),
            layers.MaxPooling2D(),
            layers.Conv2D(2, 3, padding="same", **ones),
            layers.Flatten(),
            layers.Dense(1),
        ]
    )
    card = Card(Transform(rows=(60, 135), size=(200, 66)))
    save_model(network, card, tmp_path / "m.h5")
    frame = np.zeros((160, 320, 3), np.uint8)
    frame[100:110, 230:240] = frame[10:20, 50:60] = 255
    mask = load(tmp_path / "m.h5").saliency()(frame).salient
    assert np.argwhere(mask > 128).mean(axis=0) == pytest.approx((105, 235), abs=3)
    assert not mask[:60].any()
