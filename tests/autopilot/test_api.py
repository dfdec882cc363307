import gc
import inspect
import shutil
import threading

import numpy as np
import pytest
from PIL import Image

import autopilot
from autopilot import InputError
from autopilot.preprocessing.frames import decode_frame
from autopilot.server.client import SimulatorClient
from tests.support.commands import ROOT, SHIPPED_MODEL, Script, ask
from tests.support.data import road_jpeg, write_recording
from tests.support.old_models import mean_model

LEFT_OF_THE_MIDDLE = decode_frame(road_jpeg(-2))
NOTEBOOK = """
import sys
import autopilot
assert not {"numpy", "cv2", "tensorflow"} & set(sys.modules), "importing it loaded too much"
assert abs(autopilot.load().steer(autopilot.read(sys.argv[1], (0, 1)).frame(0))) < 1
print("ours ran")
import model, preprocessing
"""


@pytest.mark.parametrize("is_checkout", [False, True])
def test_a_users_model_py_and_preprocessing_py_are_theirs(server, lap, tmp_path, is_checkout):
    if is_checkout:
        for folder in ("autopilot", "model", "preprocessing"):
            shutil.copytree(ROOT / folder, tmp_path / folder)
        shutil.copy(SHIPPED_MODEL, tmp_path)
    for name in ("model", "preprocessing"):
        (tmp_path / f"{name}.py").write_text(f"print('their {name} ran')")
    (tmp_path / "notebook.py").write_text(NOTEBOOK)
    notebook = Script(tmp_path / "notebook.py", lap, cwd=tmp_path)
    assert notebook.finish() == 0
    assert notebook.output.splitlines() == [
        "ours ran",
        "their model ran",
        "their preprocessing ran",
    ]
    scoring = Script(
        "-m", "autopilot", "evaluate", SHIPPED_MODEL, "--tracks", lap, "--rows", ":9", cwd=tmp_path
    )
    assert scoring.finish() == 0
    assert "their" not in scoring.output


@pytest.mark.parametrize("name", [name for name in autopilot.__all__ if name.islower()])
def test_every_argument_is_in_the_docstring_and_the_reference(name):
    function, reference = getattr(autopilot, name), (ROOT / "docs" / "api.md").read_text("utf-8")
    section = reference.partition(f"### `{name}(")[2].partition("\n#")[0]
    for argument in inspect.signature(function).parameters:
        assert argument in function.__doc__.partition("Args:")[2]
        assert argument in section


def test_a_recording_has_its_frames_and_columns(tmp_path):
    write_recording(tmp_path, [f"{n / 10},1,0,20" for n in range(6)], row="{0},{1},,{3}")
    track = autopilot.read(str(tmp_path), rows=(2, None))
    assert len(track) == 4
    assert (track.steering, track.speed_mph) == (
        pytest.approx([0.2, 0.3, 0.4, 0.5]),
        pytest.approx(20),
    )
    assert track.frame(-1).shape == track.frame(0, "left").shape == (160, 320, 3)
    with pytest.raises(InputError, match="no picture from the camera 'right'"):
        track.frame(0, "right")


def test_the_practice_recording_lasts_as_long_as_any_part_of_it_is_held():
    part = autopilot.read("practice", (0, 20)).take(slice(5))
    gc.collect()
    folder = part.storage.path
    assert part.frame(4).any()
    del part
    gc.collect()
    assert not folder.exists()


def test_a_model_steers_by_whole_frames_and_refuses_others(shipped):
    steering = shipped.steer(LEFT_OF_THE_MIDDLE)
    assert shipped.steer(Image.fromarray(LEFT_OF_THE_MIDDLE)) == steering > 0.1
    for wrong in (LEFT_OF_THE_MIDDLE / 255, LEFT_OF_THE_MIDDLE[60:], LEFT_OF_THE_MIDDLE[None]):
        with pytest.raises(InputError, match=r"uint8 of shape \(160, 320, 3\)"):
            shipped.steer(wrong)


def test_changed_weights_are_driven_and_saved(tmp_path):
    model = autopilot.load(SHIPPED_MODEL)
    before, bias = model.steer(LEFT_OF_THE_MIDDLE), model.network.get_layer("steering").bias
    bias.assign(bias - 0.25)
    saved = autopilot.load(model.save(tmp_path / "m.h5"))
    for each in (model, saved):
        assert each.steer(LEFT_OF_THE_MIDDLE) == pytest.approx(before - 0.25, abs=1e-4)


def test_someone_elses_model_is_saved_with_its_assumption(tmp_path):
    old = autopilot.load(str(mean_model(tmp_path / "old.h5", weights=(0.001, 0, 0))))
    new = autopilot.load(old.save(str(tmp_path / "new.h5")))
    assert new.steer(LEFT_OF_THE_MIDDLE) == pytest.approx(old.steer(LEFT_OF_THE_MIDDLE))
    assert new.file.card.is_assumed


def test_a_function_is_scored_as_the_model_that_it_calls(lap, shipped):
    def scribbling(frame):
        steering = shipped.steer(frame)
        frame[:] = 0
        return np.array([[steering]])

    models = [scribbling, shipped, str(SHIPPED_MODEL), lambda _: 0]
    function, model, file, straight = autopilot.evaluate(models, lap, rows=(0, 150))
    assert (function.model, function.track) == ("scribbling", str(lap))
    assert vars(function) | {"model": model.model} == vars(model) == vars(file)
    assert straight.departures == model.straight_departures > model.departures == 0


def test_a_function_with_a_memory_sees_one_drive_at_a_time(lap):
    track = autopilot.read(lap, (30, 150))
    recorded = iter(np.tile(track.steering, 9))
    (score,) = autopilot.evaluate(lambda _: next(recorded), track)
    assert (score.mean_offset_m, score.departures_1m, score.mse) == pytest.approx((0, 0, 0))


def test_a_functions_faults_are_raised_and_not_scored(lap):
    calls = iter(range(5, -999, -1))
    with pytest.raises(ZeroDivisionError):
        autopilot.evaluate(lambda _: 0 / next(calls), lap, rows=(0, 50))
    for result in (None, (0.1, 0.5), "left"):
        with pytest.raises(InputError, match="must return one steering value"):
            autopilot.evaluate(lambda _, result=result: result, lap, rows=(0, 50))


def test_a_function_is_served_until_it_is_interrupted(tmp_path):
    (tmp_path / "mine.py").write_text(
        "import autopilot\n"
        "print(autopilot.drive(lambda frame: frame.shape[1] / 1000, 'run', port=0).folder, 'kept')"
    )
    with Script(tmp_path / "mine.py", cwd=tmp_path) as script:
        port = int(script.wait_for(r"at 9 mph.*:(\d+)/")[1])
        with SimulatorClient("127.0.0.1", port) as client:
            assert ask(client, road_jpeg())[0] == 0.32
    assert "run kept" in script.output


def test_practice_laps_can_be_driven_again_and_from_any_thread(shipped, tmp_path):
    runs = []

    def lap(name):
        runs.append(autopilot.drive(shipped, tmp_path / name, practice=True, laps=0.02))

    lap("first")
    (thread := threading.Thread(target=lap, args=["second"])).start()
    thread.join()
    assert [(each.lap.departures, each.video.name) for each in runs] == [
        (0, "first.mp4"),
        (0, "second.mp4"),
    ]
    assert '<video src="data:video/mp4' in runs[0]._repr_html_()


def test_notebooks_show_names_as_text(lap, tmp_path):
    model, track = autopilot.load(SHIPPED_MODEL), autopilot.read(lap, (0, 150))
    model.name = "<script>"
    scores = autopilot.evaluate(model, track) + autopilot.evaluate(lambda _: 0, track)
    for shown, picture_count in ((model, 1), (scores, 0)):
        page = shown._repr_html_()
        assert "&lt;script&gt;" in page
        assert "<script>" not in page
        assert page.count("<img") == picture_count
    assert track._repr_html_().count("<img") == 4
    assert "150 rows" in repr(track)
    assert [line.split()[0] for line in repr(scores).splitlines()] == [
        "model",
        "<script>",
        "<lambda>",
    ]
