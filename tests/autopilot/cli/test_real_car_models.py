import io
import json
from dataclasses import replace

import numpy as np
import pytest

from autopilot import load, train
from autopilot.driving.pilot import Cruise, Pilot, Telemetry
from autopilot.model import adapting
from autopilot.model.ablation import without_circuits
from autopilot.model.backbones import BACKBONE_PREFIX
from autopilot.model.files.card import Card
from autopilot.model.networks import build_network
from autopilot.model.policy import NetworkPolicy
from autopilot.model.recipes import RECIPES
from autopilot.model.runtime.backend import tf
from autopilot.model.runtime.engine import Engine
from autopilot.preprocessing.frames import decode_frame
from autopilot.preprocessing.inputs import INPUTS
from autopilot.preprocessing.recordings.frame_names import stamp_from_ms
from autopilot.preprocessing.recordings.manifest import Manifest
from autopilot.preprocessing.recordings.reader import read_recording
from tests.support.bags import road_at, wall_packets, write_bag
from tests.support.commands import SHIPPED_MODEL, autopilot, json_lines
from tests.support.data import START_MS, road_jpeg
from tests.support.networks import save_model, trained

DEFAULT = RECIPES["default"]


def test_a_bag_goes_through_extract_train_evaluate_and_export(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    write_bag(tmp_path / "a.bag", 14, packets=wall_packets(10, count=20))
    assert autopilot("extract", "a.bag", "-o", "drive") == 0
    assert autopilot("train", "--tracks", "drive", "--epochs", 1, "--inputs", ",".join(INPUTS)) == 0
    assert "cannot be replayed in closed loop" in capsys.readouterr().out
    assert autopilot("evaluate", "model.h5", "--tracks", "drive", "--json") == 0
    (result,) = json_lines(capsys)
    assert (result["closed_loop"], result["rows"]) == (False, 28)
    assert result["rmse_wheel_rad"] < result["always_zero_rmse_wheel_rad"] / 3
    assert autopilot("export", "model.h5", "--tracks", "drive") == 0
    assert autopilot("inspect", "drive") == 0
    for refused in (["drive", "model.h5"], ["evaluate", SHIPPED_MODEL, "--tracks", "drive"]):
        assert autopilot(*refused) == 1
        assert "a real camera of 640x480" in capsys.readouterr().err


@pytest.mark.parametrize("cause", INPUTS[1:])
def test_each_input_is_learned_where_it_alone_decides_the_steering(tmp_path, cause):
    rng, size = np.random.default_rng(0), (80, 60)
    lines = ["center,steering,throttle,brake,speed,lidar"]
    before = dict.fromkeys(INPUTS[1:], 0.5)
    for row in range(400):
        now = {name: rng.random() for name in before}
        name = f"center_{stamp_from_ms(START_MS + 50 * row)}"
        (tmp_path / f"{name}.jpg").write_bytes(road_at(rng.uniform(0, 9), size))
        np.save(scan := io.BytesIO(), rng.normal((15, 20 * now["lidar"] - 10, 0), 1, (200, 3)))
        (tmp_path / f"{name}.npy").write_bytes(scan.getvalue())
        steering = ((before if cause in ("throttle", "brake") else now)[cause] - 0.5) / 5
        lines.append(
            f"{name}.jpg,{steering},{now['throttle']},{now['brake']},{now['speed'] * 40},{name}.npy"
        )
        before = now
    (tmp_path / "driving_log.csv").write_text("\n".join(lines))
    (tmp_path / "recording.json").write_text(Manifest.of_real_car(size, INPUTS[1:]).to_json())
    model = train(tmp_path, inputs=INPUTS, epochs=1, steps=250, batch_size=16)
    variance = np.var(read_recording(tmp_path).steering)
    assert model.history["epochs"][0]["validation_mse"] < variance / 10


def test_the_pilot_feeds_speed_throttle_and_its_own_last_brake():
    seen = []
    policy = NetworkPolicy(
        DEFAULT.transform, lambda _, state: seen.append(state) or np.zeros(1), INPUTS[:4]
    )
    pilot, telemetry = (
        Pilot(policy, Cruise(5), lambda: 0),
        Telemetry(decode_frame(road_jpeg()), 12, throttle=0.3),
    )
    braking = pilot.drive(telemetry).throttle
    pilot.drive(telemetry)
    assert braking < 0
    assert np.array(seen) == pytest.approx(np.array([[0.2, 0.3, 0], [0.2, 0.3, -braking]]))


def test_lidar_is_refused_where_there_is_none(lap, tmp_path, capsys):
    recipe = adapting.with_inputs(DEFAULT, ["lidar"])
    save_model(
        build_network(recipe), Card(recipe.transform, inputs=recipe.inputs), tmp_path / "m.h5"
    )
    assert autopilot("drive", tmp_path / "m.h5") == 1
    assert "needs lidar, and the simulator has none" in capsys.readouterr().err
    assert (
        autopilot("train", "--tracks", lap, "--inputs", "image,lidar", "-o", tmp_path / "n.h5") == 1
    )
    assert "needs lidar" in capsys.readouterr().err


def test_the_road_head_learns_the_corridor_and_shows_in_the_overlay(
    lap, tmp_path, monkeypatch, capsys
):
    monkeypatch.setitem(RECIPES, "default", replace(without_circuits(DEFAULT), steps_per_epoch=300))
    path = tmp_path / "m.h5"
    options = "--segment", "--inputs", "image,speed", "--epochs", 1, "--no-lap", "-o", path
    assert autopilot("train", "--tracks", lap, *options) == 0
    assert float(capsys.readouterr().out.split("IoU of ")[1][:4]) > 0.6
    road = load(path).saliency()(decode_frame(road_jpeg())).road
    assert road[110, 160] > 200
    assert max(road[70, 20], road[70, 300], road[20, 160]) < 128


def made_up_resnet(rng):
    """timm's names and layout, with few channels."""
    weights = {}

    def add(convolution, norm, shape):
        weights[f"{convolution}.weight"] = rng.normal(0, 0.1, shape).astype(np.float32)
        for part in ("weight", "bias", "running_mean", "running_var"):
            weights[f"{norm}.{part}"] = rng.uniform(0.5, 1, shape[0]).astype(np.float32)

    add("conv1", "bn1", (4, 3, 7, 7))
    for block in (f"layer{stage}.{number}" for stage in (1, 2, 3, 4) for number in (0, 1)):
        for number in (1, 2):
            add(f"{block}.conv{number}", f"{block}.bn{number}", (4, 4, 3, 3))
        if block.endswith("0") and block != "layer1.0":
            add(f"{block}.downsample.0", f"{block}.downsample.1", (4, 4, 1, 1))
    return weights


@pytest.mark.parametrize(("epochs", "is_tuned"), [(1, False), (2, True)])
def test_a_backbone_is_frozen_then_tuned_and_drives_like_any_other(
    lap, tmp_path, monkeypatch, epochs, is_tuned
):
    weights = made_up_resnet(np.random.default_rng(0))
    monkeypatch.setattr("autopilot.model.networks.download_weights", lambda: weights)
    recipe = replace(
        without_circuits(adapting.with_backbone(DEFAULT)), epochs=epochs, steps_per_epoch=3
    )
    network, _ = trained(read_recording(lap), recipe)
    kernel = network.get_layer(f"{BACKBONE_PREFIX}conv1").get_weights()[0]
    assert np.array_equal(kernel, weights["conv1.weight"].transpose(2, 3, 1, 0)) != is_tuned
    card, frame = Card(recipe.transform), decode_frame(road_jpeg())
    save_model(network, card, tmp_path / "m.h5")
    steering = load(tmp_path / "m.h5").policy.predict(frame).steering
    assert steering == pytest.approx(float(network(card.transform(frame)[None])[0, 0]), abs=1e-4)


def test_both_exports_steer_as_the_model_does(shipped, tmp_path):
    assert autopilot("export", SHIPPED_MODEL, "-o", tmp_path / "out") == 0
    image = shipped.transform(frame := decode_frame(road_jpeg(2)))
    expected = pytest.approx(shipped.steer(frame), abs=1e-4)
    assert Engine((tmp_path / "out" / "model.tflite").read_bytes())(image)[0].item() == expected
    saved = tf.saved_model.load(str(tmp_path / "out" / "saved_model"))
    assert float(saved.serve(image[None])[0, 0]) == expected
    assert json.loads((tmp_path / "out" / "transform.json").read_text())["transform"]["size"] == [
        80,
        32,
    ]
