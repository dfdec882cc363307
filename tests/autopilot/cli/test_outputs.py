"""The rule for results: nothing of the user's is replaced, and nothing lands in a recording."""

import errno
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from autopilot.model.files.loading import ModelFile
from tests.support.commands import ROOT, SHIPPED_MODEL, WINDOWS, autopilot
from tests.support.data import snapshot, write_recording
from tests.support.networks import save_model
from tests.support.old_models import write_h5


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_recording(tmp_path / "lap", ["0.3,1,0,20"] * 40)
    for name in ("a.h5", "b.h5"):
        shutil.copyfile(SHIPPED_MODEL, name)
    return tmp_path


@pytest.fixture
def save():
    model = ModelFile.read(SHIPPED_MODEL)
    network = model.network()
    return lambda name: save_model(network, model.card, Path(name))


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("inspect lap -o lap/driving_log.csv", "not a name for a report"),
        ("inspect lap -o a.h5", "not a name for a report"),
        ("inspect lap -o .", "is a folder"),
        ("evaluate a.h5 --tracks lap --report lap/driving_log.csv", "not a name for a report"),
        ("video lap -o a.h5", "not a name for a video"),
        ("video lap -o lap", "is a folder"),
        ("import a.h5 --colour yuv -o lap/../a.h5", "is an input"),
        ("import a.json --colour yuv -o a.h5", "is an input"),
        ("train --tracks lap -o lap/driving_log.csv", "must be like model.h5"),
        ("export a.h5 -o lap", "never overwritten"),
    ],
)
def test_an_input_or_a_file_of_another_kind_is_refused(folder, capsys, command, cause):
    before = snapshot(folder)
    assert autopilot(*command.split()) == 1
    assert cause in capsys.readouterr().err
    assert snapshot(folder) == before


@pytest.mark.parametrize("models", [["a.h5"], ["a.h5", "b.h5"]])
def test_models_after_report_are_scored_and_not_replaced(folder, models):
    assert autopilot("evaluate", "--tracks", "lap", "--report", *models) == 0
    assert Path("a.h5").read_bytes() == SHIPPED_MODEL.read_bytes()
    assert all(name in Path("evaluation.html").read_text(encoding="utf-8") for name in models)


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("video lap", "lap.mp4"),
        ("video lap -o film.mp4", "film.mp4"),
        ("inspect lap", "inspection.html"),
        ("evaluate a.h5 --tracks lap --report", "evaluation.html"),
    ],
)
def test_what_was_there_is_kept_and_both_have_its_mode(folder, capsys, command, name):
    (path := Path(name)).write_text("mine")
    path.chmod(0o600)
    mode, kept = path.stat().st_mode, path.with_stem(f"{path.stem}.1")
    assert autopilot(*command.split()) == 0
    assert f"kept as {kept}" in "".join(capsys.readouterr())
    assert kept.read_text() == "mine"
    assert path.stat().st_size > 1000
    assert path.stat().st_mode == kept.stat().st_mode == mode


def test_the_same_result_again_leaves_no_copy_and_an_overlay_has_its_own_name(folder):
    for options in ([], [], ["--overlay"]):
        assert autopilot("video", "lap", *options) == 0
    assert {each.name for each in folder.glob("*.mp4")} == {"lap.mp4", "lap-overlay.mp4"}


@pytest.mark.parametrize(
    ("inside", "command", "result"),
    [
        ("lap", "inspect .", "lap-inspection.html"),
        ("lap/IMG", "inspect ..", "lap-IMG-inspection.html"),
        ("lap", "evaluate ../a.h5 --tracks . --report", "lap-evaluation.html"),
        (".", "video lap/IMG", "lap-IMG.mp4"),
    ],
)
def test_a_result_goes_beside_a_recording_and_not_in_it(folder, inside, command, result):
    before = snapshot(folder / "lap")
    os.chdir(inside)
    assert autopilot(*command.split()) == 0
    assert snapshot(folder / "lap") == before
    assert (folder / result).exists()


def test_a_project_that_holds_its_recording_gets_its_results(folder):
    os.chdir("lap")
    Path("my_network.py").touch()
    assert autopilot("inspect", ".") == 0
    assert Path("inspection.html").exists()


def test_a_kept_model_keeps_its_plot_and_its_architecture(folder, save):
    write_h5("model.h5", None, {"dense": [[1]]})
    for name in ("model-loss.png", "model.json", "model.1-loss.png"):
        Path(name).write_text(name)
    save("model.h5")
    assert Path("model.2.h5").exists()
    assert Path("model.2-loss.png").read_text() == "model-loss.png"
    assert Path("model.2.json").read_text() == "model.json"
    assert Path("model.1-loss.png").read_text() == "model.1-loss.png"


def test_a_model_that_cannot_replace_its_target_gets_another_name(folder, save, monkeypatch):
    def replace_unless_open(source, target, replace=os.replace):
        if Path(target).name == "open.h5":
            raise PermissionError(errno.EACCES, "Access is denied")
        replace(source, target)

    monkeypatch.setattr(os, "replace", replace_unless_open)
    Path("open.h5").write_text("earlier")
    before = snapshot(folder)
    output = save("open.h5")
    assert "Wrote open-new.1.h5. open.h5 is unchanged" in output.describe()
    assert ModelFile.read(output.path).card
    output.path.unlink()
    assert snapshot(folder) == before


@pytest.mark.skipif(WINDOWS, reason="Windows has no modes for folders")
def test_an_empty_folder_that_is_filled_keeps_its_mode(folder):
    Path("private").mkdir(0o700)
    assert autopilot("export", "a.h5", "-o", "private") == 0
    assert Path("private").stat().st_mode & 0o777 == 0o700


@pytest.mark.parametrize("command", ["--help", "inspect lap", "inspect lap --json"])
def test_a_closed_pipe_costs_neither_a_traceback_nor_the_result(folder, command):
    reading, writing = os.pipe()
    os.close(reading)
    with open(writing) as closed:
        run = subprocess.run(
            [sys.executable, "-m", "autopilot", *command.split()],
            env=os.environ | {"PYTHONPATH": str(ROOT), "PYTHONUNBUFFERED": ""},
            stdout=closed,
            stderr=subprocess.PIPE,
        )
    assert run.returncode == 0
    assert b"pipe" not in run.stderr.lower()
    assert Path("inspection.html").exists() == (command == "inspect lap")
