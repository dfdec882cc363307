import csv
import sys
from pathlib import Path

import pytest

from autopilot import __version__
from tests.support.commands import SHIPPED_MODEL, autopilot, json_lines
from tests.support.data import write_recording
from tests.support.old_models import mean_model


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_every_bad_input_is_named_before_any_score_and_the_rest_is_scored(lap, capfd, monkeypatch):
    Path("cut.h5").write_bytes(SHIPPED_MODEL.read_bytes()[:9000])
    mean_model("two.h5", outputs=2)
    write_recording(Path("parked"), ["0,0,0,0"] * 100)
    models, tracks = [SHIPPED_MODEL, "cut.h5", "two.h5"], [lap, "parked", "absent"]
    monkeypatch.setattr("sys.stderr", sys.stdout)  # To see which comes first.
    assert autopilot("evaluate", *models, "--tracks", *tracks, "--rows", ":100", "--json") == 1
    before, _, scores = capfd.readouterr().out.partition('{"model"')
    assert all(name in before for name in ("cut.h5", "two.h5", "parked", "absent"))
    assert '"departures": 0' in scores


def test_an_assumption_and_a_poor_score_are_explained_everywhere(lap, capsys):
    mean_model("raw.h5", weights=(0, 0, 0))
    options = "--tracks", lap, "--rows", ":150", "--report"
    assert autopilot("evaluate", "raw.h5", SHIPPED_MODEL, *options) == 0
    for text in (capsys.readouterr().err, Path("evaluation.html").read_text(encoding="utf-8")):
        assert text.count("this is assumed: the raw RGB frame") == 1
        assert text.count("is not clearly better") == 1
        assert "autopilot import" in text.partition("raw.h5 is not clearly better")[2]
    assert autopilot("evaluate", "raw.h5", SHIPPED_MODEL, *options[:-1], "--json") == 0
    assert [each["preprocessing_assumed"] for each in json_lines(capsys)] == [True, False]


def test_a_moment_of_driving_is_called_too_little(lap, capsys):
    assert autopilot("evaluate", SHIPPED_MODEL, "--tracks", lap, "--rows", ":20") == 0
    assert "too little to judge" in capsys.readouterr().err


def test_each_condition_reaches_the_replay_and_is_named(lap, capsys):
    changes = {
        "shadows": (["--shadows"], True),
        "low_light": (["--low-light"], True),
        "delay_ms": (["--delay", 100], 100),
        "perturb": (["--perturb", "snow:4"], "snow:4"),
        "seed": (["--perturb", "snow:4", "--seed", 1], 1),
    }
    for options, _ in [([], None), *changes.values()]:
        autopilot("evaluate", SHIPPED_MODEL, "--tracks", lap, "--rows", "20:80", "--json", *options)
    plain, *changed = json_lines(capsys)
    assert (plain["rows"], plain["row_range"], plain["version"]) == (60, [20, 80], __version__)
    for score, (name, (_, value)) in zip(changed, changes.items(), strict=True):
        assert score[name] == value != plain[name]
    assert len({each["mean_offset_m"] for each in [plain, *changed]}) == 6


def test_a_sweep_has_a_plot_and_a_trace_in_which_names_stay_text(lap):
    mean_model("=1+1.h5", weights=(0, 0, 0))
    options = "--rows", "50:200", "--perturb", "none", "fog", "--trace", "trace.csv"
    assert autopilot("evaluate", "=1+1.h5", "--tracks", lap, *options) == 0
    with Path("trace.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert {row["model"] for row in rows} == {"'=1+1.h5"}
    in_fog = [row for row in rows if row["perturb"] == "fog:3"]
    assert [int(row["row"]) for row in in_fog] == [*range(50, 200)]
    assert any(row["departs"] == "1" for row in in_fog)
    assert Path("sweep.png").is_file()
