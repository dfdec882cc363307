"""The standalone model and the write-up."""

import csv
import itertools
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import autopilot
from autopilot.model.files.card import Card
from autopilot.model.runtime.backend import keras
from autopilot.model.transform_layers import transformed
from autopilot.preprocessing.transform import COLOURS, INTERPOLATIONS, SCALINGS, Transform
from tests.support.commands import ROOT, SHIPPED_MODEL, Script
from tests.support.commands import autopilot as command
from tests.support.networks import save_model
from tests.support.old_models import mean_model

WITHOUT_US = """
import sys
sys.modules["autopilot"] = None
import keras, numpy
model = keras.models.load_model("alone.h5")
numpy.save("steering.npy", model.predict(numpy.load("frames.npy"), batch_size=1, verbose=0))
"""


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def rows_of(path):
    return list(csv.DictReader(Path(path).read_text("utf-8-sig").splitlines()))


def test_plain_keras_and_our_own_server_steer_the_standalone_model_as_we_do(lap, shipped, tmp_path):
    assert command("export", SHIPPED_MODEL, "--standalone", "alone.h5") == 0
    track = autopilot.read(lap)
    frames = [track.frame(row) // light for row in range(0, len(track), 30) for light in (1, 6)]
    np.save("frames.npy", frames)
    (tmp_path / "course.py").write_text(WITHOUT_US)
    assert Script(tmp_path / "course.py", cwd=tmp_path).finish() == 0
    expected = pytest.approx([shipped.steer(frame) for frame in frames], abs=0.01)
    assert np.load("steering.npy")[:, 0] == expected
    alone = autopilot.load("alone.h5")
    assert [alone.steer(frame) for frame in frames] == expected
    assert (alone.transform, alone.card.speed_mph) == (Transform(), None)


def as_layers_and_as_it_is(transform, frame):
    raw = keras.Input(frame.shape)
    return np.asarray(keras.Model(raw, transformed(raw, transform))(frame[None]))[0], transform(
        frame
    )


def test_any_transform_as_layers_gives_nearly_every_pixel_as_opencv_does(lap):
    frame = autopilot.read(lap, (40, 41)).frame(0)
    shapes = itertools.cycle([((60, 135), (200, 66)), ((70, 90), (40, 32)), ((1, 160), (320, 159))])
    others = (itertools.cycle(each) for each in (INTERPOLATIONS, (0, 3, 5, 0, 0)))
    for (colour, first), how, blur_px in zip(
        itertools.product(COLOURS, (False, True)), *others, strict=False
    ):
        transform = Transform((320, 160), *next(shapes), how, blur_px, colour, first)
        errors = np.abs(np.subtract(*as_layers_and_as_it_is(transform, frame)))
        is_enlarged = transform.size[1] > transform.crop_size[1]  # Its edge rows round otherwise.
        assert (errors > 0).mean() < (0.05 if is_enlarged else 0.01), transform


@pytest.mark.parametrize("scaling", SCALINGS)
def test_the_default_transform_as_layers_is_exact_with_any_scaling(lap, shipped, scaling):
    frame = autopilot.read(lap, (40, 41)).frame(0)
    got, expected = as_layers_and_as_it_is(replace(shipped.transform, scaling=scaling), frame)
    assert got == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("model", "target", "cause"),
    [
        (ROOT / "tests/released/version-1/model.h5", "alone.h5", "given only the frame"),
        ("old.h5", "old.h5", "is an input of this command"),
        ("old.h5", "alone.keras", "must be like model.h5"),
    ],
)
def test_an_impossible_standalone_model_is_refused(capsys, model, target, cause):
    mean_model("old.h5")
    assert command("export", model, "--standalone", target) == 1
    assert cause in capsys.readouterr().err
    assert [each.name for each in Path().iterdir()] == ["old.h5"]


def test_a_write_up_has_each_table_and_figure_and_never_replaces_another(lap, shipped):
    assert command("writeup", SHIPPED_MODEL, "--tracks", lap) == 0
    figures = {each.stem for each in Path("write-up").glob("*.png") if Image.open(each).width > 500}
    assert figures == {
        "loss", "departures", "steering-histogram",
        "sample-frames", "augmented-frames", "predicted-steering",
    }  # fmt: skip
    *layers, total = rows_of("write-up/layers.csv")
    assert sum(int(each["weights"]) for each in layers) == int(total["weights"]) > 100_000
    assert (layers[1]["kind"], layers[1]["output shape"]) == ("Conv2D", "16x40x24")
    offsets_m = [float(each["offset_m"]) for each in rows_of("write-up/epochs.csv")]
    assert offsets_m == pytest.approx([each["offset_m"] for each in shipped.history["epochs"]])
    row, track = rows_of("write-up/predicted-steering.csv")[70], autopilot.read(lap)
    expected = track.steering[70], shipped.steer(track.frame(70))
    assert (float(row["recorded"]), float(row["predicted"])) == pytest.approx(expected, abs=1e-4)
    assert command("writeup", SHIPPED_MODEL, "--tracks", lap, "-o", "write-up") == 1


def test_a_write_up_claims_only_what_is_known_and_keeps_names_as_text(lap, capsys):
    layers = keras.layers.GlobalAveragePooling2D(name="a>b"), keras.layers.Dense(1)
    card = replace(Card(Transform()), history={"epochs": "edited"})
    save_model(keras.Sequential([keras.Input((160, 320, 3)), *layers]), card, Path("m.h5"))
    Path("write-up").mkdir()
    paths = autopilot.write_up("m.h5", replace(autopilot.read(lap, (0, 40)), name="=1+1"))
    assert not {"loss.png", "augmented-frames.png"} & {each.name for each in paths}
    assert "no curves by epoch" in capsys.readouterr().err
    assert rows_of("write-up.1/predicted-steering.csv")[0]["track"] == "'=1+1"
    assert r"| a\>b |" in Path("write-up.1/layers.md").read_text()
