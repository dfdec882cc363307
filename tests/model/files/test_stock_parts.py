"""Whatever stock Keras can build is trained, saved, read back and driven."""

import functools
import json

import h5py
import numpy as np
import pytest

from autopilot import InputError, load
from autopilot.model.files.card import Card
from autopilot.model.files.loading import ModelFile
from autopilot.model.files.saving import check_storable
from autopilot.model.runtime.backend import keras, tf
from autopilot.preprocessing.frames import decode_frame
from autopilot.preprocessing.transform import Transform
from tests.support.commands import SAMPLES
from tests.support.data import road_jpeg
from tests.support.networks import save_model
from tests.support.stock_parts import LAYERS, SHAPE, network_of, use

L, ops = keras.layers, keras.ops
CARD = Card(Transform(size=SHAPE[1::-1], scaling="unit"))
FRAME = decode_frame(road_jpeg())
IMAGE = CARD.transform(FRAME)
# The first two fail in Keras itself on symbolic input, and the third needs SciPy.
_BEYOND_KERAS = {"Equalization", "RandomCrop", "STFTSpectrogram"}
_NAMES = sorted(set(LAYERS) - _BEYOND_KERAS)
_ACTIVATIONS = sorted(
    {name for name in dir(keras.activations) if not name.startswith("_")}
    - {"get", "serialize", "deserialize", "threshold", "glu"}  # Activation cannot hold these.
)
_OPERATIONS = [
    lambda x: x / 255 - 0.5,
    lambda x: 2 ** -abs(x) @ np.ones((3, 2), np.float32),
    lambda x: x[:, 2:, ::-2, ..., :1],
    lambda x: ops.where(x > 0.4, ops.log(x + 1), ops.sin(x)),
    lambda x: ops.concatenate([x, ops.max(x, axis=-1, keepdims=True)], axis=-1),
    lambda x: ops.split(ops.transpose(x, (0, 2, 1, 3)), 2, axis=1)[1],
    lambda x: ops.image.resize(ops.image.rgb_to_grayscale(x), (4, 4)),
    lambda x: ops.einsum("bhwc,bhwd->bcd", x, ops.softmax(x)),
    lambda x: L.Activation(ops.cos)(x),
    keras.applications.mobilenet_v2.preprocess_input,
    keras.applications.resnet50.preprocess_input,
]
GROUPS = {
    **{f"layers {n}": [functools.partial(use, name) for name in _NAMES[n::3]] for n in range(3)},
    "activations": [*map(L.Activation, _ACTIVATIONS), lambda x: keras.activations.glu(x, axis=1)],
    "operations": _OPERATIONS,
}


def keras_steering(network, image=IMAGE):
    return pytest.approx(float(network(image[None], training=False)[0, 0]), abs=1e-4, rel=1e-5)


@pytest.mark.parametrize("group", GROUPS)
def test_every_stock_part_steers_from_our_file_as_it_does_in_keras(tmp_path, group):
    keras.utils.set_random_seed(0)
    network = network_of(GROUPS[group])
    save_model(network, CARD, tmp_path / "m.h5")
    expected = keras_steering(network)
    assert load(tmp_path / "m.h5").policy.predict(FRAME).steering == expected
    plain = keras.models.load_model(tmp_path / "m.h5", compile=False)
    assert float(plain(IMAGE[None], training=False)[0, 0]) == expected


@pytest.mark.parametrize("name", ["m.h5", "m.keras"])
def test_operations_are_read_from_keras_own_files(tmp_path, name):
    masked = L.Lambda(lambda x: x * 2)  # Earlier Keras 3 wrote down that it is given no mask.
    network = network_of(
        [lambda x: masked(x, mask=None), *_OPERATIONS, functools.partial(use, "Normalization")]
    )
    network.save(tmp_path / name)
    read = ModelFile.read(tmp_path / name).network()
    assert float(read(IMAGE[None])[0, 0]) == keras_steering(network)


def test_a_frozen_application_with_its_preprocess_input_runs_on_litert(tmp_path):
    card, family = Card(Transform(size=(80, 32))), keras.applications.mobilenet_v3
    base = keras.applications.MobileNetV3Small((32, 80, 3), 0.25, include_top=False, weights=None)
    base.trainable = False
    image = keras.Input((32, 80, 3))
    pixels = L.Lambda(family.preprocess_input)(image)
    # Untrained, the base lets little through, so the shortcut keeps the test's numbers alive.
    features = [L.Flatten()(base(pixels, training=False)), L.Flatten()(pixels / 255)]
    network = keras.Model(image, L.Dense(1)(L.Concatenate()(features)))
    save_model(network, card, tmp_path / "m.h5")
    file = ModelFile.read(tmp_path / "m.h5")
    steering = file.policy(card, pytest.fail).predict(FRAME).steering
    assert steering == keras_steering(network, card.transform(FRAME))
    assert len(file.network().trainable_weights) == 2


@pytest.mark.samples
@pytest.mark.parametrize("name", ["divide-op", "mobilenet-preprocess", "normalization-layer"])
def test_the_reference_files_equal_keras(name):
    path = SAMPLES / "faults" / "models" / f"{name}.keras"
    file = ModelFile.read(path)
    image = np.random.default_rng(0).uniform(0, 255, file.input_shape).astype(np.float32)
    expected = keras_steering(keras.models.load_model(path, compile=False), image)
    assert file.run(pytest.fail)(image)[0].item() == expected


class Gate(keras.Layer):
    def __init__(self):
        super().__init__()
        self.dense, self.dropout = L.Dense(3, activation="sigmoid"), L.Dropout(0.5)

    def call(self, x, training=False):
        return x * self.dropout(self.dense(x), training=training)


class Gain(keras.Layer):
    def build(self, _):
        self.gain = self.add_weight(shape=(), initializer="ones")

    def call(self, x):
        return x * self.gain


def named_function(x):
    return ops.tanh(x / SHAPE[0])


@pytest.mark.parametrize(
    "part",
    [
        lambda: L.Lambda(named_function),
        lambda: L.Lambda(lambda x, by: ops.square(x) * by, arguments={"by": 3}),
        lambda: L.Lambda(lambda x: tf.image.resize(x, (5, 5))),
        Gate,
    ],
)
def test_lambdas_and_custom_layers_are_stored_as_the_stock_parts_that_they_call(tmp_path, part):
    network = network_of([part()])
    check_storable(network, CARD)
    save_model(network, CARD, tmp_path / "m.h5")
    plain = keras.models.load_model(tmp_path / "m.h5", compile=False)
    assert float(plain(IMAGE[None])[0, 0]) == keras_steering(network)


@pytest.mark.parametrize(
    ("part", "cause"),
    [
        (lambda: L.Lambda(lambda x: tf.math.lgamma(x + 1), name="odd"), "Lambda 'odd' cannot be"),
        (Gain, "weights of its own"),
        (lambda: L.Activation(named_function), "named_function, a custom object"),
        (lambda: L.Lambda(lambda x: x + keras.random.normal((3,))), "steers differently"),
    ],
)
def test_what_no_file_can_hold_is_refused_by_name(part, cause):
    with pytest.raises(InputError, match=cause):
        check_storable(network_of([part()]), CARD)


def function(module, name):
    return {"module": module, "class_name": "function", "config": name, "registered_name": name}


def edited(path, edit, version=keras.__version__):
    """A small Keras 3 file, whose second layer's entry `edit` changes."""
    save_model(network_of([L.Activation("relu", name="second")]), CARD, path)
    with h5py.File(path, "r+") as file:
        config = json.loads(file.attrs["model_config"])
        edit(config["config"]["layers"][1])
        file.attrs.update(model_config=json.dumps(config), keras_version=version)
    return path


@pytest.mark.parametrize(
    ("module", "kind", "settings"),
    [
        ("keras.layers", "Activation", {"activation": function("os", "getcwd")}),
        ("keras.layers", "Activation", {"activation": function("builtins", "print")}),
        ("keras.layers", "Activation", {"activation": {"class_name": "__lambda__", "config": {}}}),
        (
            "keras.layers",
            "Lambda",
            {"function": function("keras.config", "disable_flash_attention")},
        ),
        ("keras.layers", "TFSMLayer", {"filepath": "."}),
        ("keras.layers", "TorchModuleWrapper", {"module": ""}),
        ("keras.layers", "IntegerLookup", {"vocabulary": "m.h5"}),
        ("keras.callbacks", "CSVLogger", {"filename": "written.csv"}),
        ("elsewhere", "Dense", {"units": 1}),
        ("keras.layers", "Dense", {"units": 10**10}),
    ],
)
def test_a_keras_3_file_can_name_nothing_but_stock_parts(tmp_path, module, kind, settings):
    def swap(entry):
        entry.update(module=module, class_name=kind, config={"name": "second", **settings})

    with pytest.raises(InputError, match=r"'second'|claims more weights"):
        ModelFile.read(edited(tmp_path / "m.h5", swap)).network()


def test_a_file_whose_layers_would_fill_the_memory_is_refused(tmp_path):
    layers = L.UpSampling2D(4000), L.GlobalAveragePooling2D(), L.Dense(1)
    keras.Sequential([keras.Input(SHAPE), *layers]).save(tmp_path / "m.keras")
    with pytest.raises(InputError, match=r"output has the shape \(32000, 48000, 3\)"):
        ModelFile.read(tmp_path / "m.keras").network()


@pytest.mark.parametrize(
    ("kind", "settings", "written"), [("RandomFlip", {}, True), ("Dropout", {"rate": 0.5}, False)]
)
def test_the_defaults_that_older_keras_3_wrote_down_do_not_bind(tmp_path, kind, settings, written):
    def swap(entry):
        entry.update(class_name=kind, config={"name": "second", "trainable": True, **settings})
        entry["inbound_nodes"][0]["kwargs"] = {"training": written}

    network = ModelFile.read(edited(tmp_path / "m.h5", swap, "3.8.0")).network()
    images = np.stack([IMAGE] * 32)
    assert np.std(network(images, training=False)) < 1e-6 < np.std(network(images, training=True))
