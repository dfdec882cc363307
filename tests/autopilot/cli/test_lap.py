import csv
import re
from pathlib import Path

import av
import cv2
import pytest

from autopilot import __version__
from tests.support.commands import SHIPPED_MODEL, Script, autopilot, json_lines
from tests.support.old_models import mean_model

QUICK = "--circuit", 0, "--speed", 30


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_shipped_model_laps_the_lake_and_the_jungle_flat_out(capsys):
    assert autopilot("lap", "--speed", 30) == 0
    verdict = r"at 30 mph\. Lake: a clean lap in 1:2\d\. Jungle: a clean lap in 2:\d\d\.\n"
    assert re.search(verdict, capsys.readouterr().out)
    assert not list(Path().iterdir())


def test_the_verdict_says_where_and_on_what_kind_of_road(capsys):
    mean_model("straight.h5", weights=(0, 0, 0))
    assert autopilot("lap", "straight.h5", *QUICK, "--no-shadows") == 0
    verdict = r"Circuit 0: left the road \d+ times, first at \d+ m, in a (left|right) bend\."
    assert re.search(verdict, capsys.readouterr().out)


def test_json_names_every_condition_and_each_one_reaches_the_lap(capsys):
    changes = {
        "lane": (["--lane", "Center"], "centre"),
        "reverse": (["--reverse"], True),
        "shadows": (["--no-shadows"], False),
        "look": (["--look", "dusk"], "dusk"),
        "delay_ms": (["--delay", 120], 120),
        "perturb": (["--perturb", "noise"], "noise:3"),
        "seed": (["--perturb", "noise", "--seed", 1], 1),
    }
    for options, _ in [([], None), *changes.values()]:
        assert autopilot("lap", SHIPPED_MODEL, *QUICK, "--json", *options) == 0
    plain, *changed = json_lines(capsys)
    assert (plain["circuit"], plain["departures"], plain["speed_mph"]) == (0, 0, 30)
    assert plain["lap_s"] == pytest.approx(plain["length_m"] / 13, rel=0.1)
    assert plain["version"] == __version__
    for lap, (name, (_, value)) in zip(changed, changes.items(), strict=True):
        assert lap[name] == value != plain[name]
    assert (
        len({(each["mean_offset_m"], each["largest_offset_m"]) for each in [plain, *changed]}) == 8
    )


def test_another_process_drives_the_same_lap_whether_it_is_watched_or_not(tmp_path):
    options = "lap", SHIPPED_MODEL, "--circuit", 7, "--speed", 30, "--perturb", "rain:2"
    other = Script("-m", "autopilot", *options, "--trace", "other.csv", cwd=tmp_path)
    assert autopilot(*options, "--trace", "ours.csv", "--video") == other.finish() == 0
    assert Path("ours.csv").read_bytes() == Path("other.csv").read_bytes()
    with Path("ours.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert [float(row["time_s"]) for row in rows[:3]] == [0, 0.1, 0.2]
    assert any(row["steering"] != row["expert_steering"] for row in rows)
    with av.open("model-circuit-7-rain-2.mp4") as video:
        assert len(list(video.decode())) == len(rows)


def test_a_sweep_gives_one_table_and_one_plot(capsys):
    mean_model("straight.h5", weights=(0, 0, 0))
    assert autopilot("lap", SHIPPED_MODEL, "straight.h5", *QUICK, "--perturb", "fog:1,5") == 0
    heading, *rows = (re.split(r"  +", line) for line in capsys.readouterr().out.splitlines())
    assert heading[:5] == ["model", "circuit", "weather", "mph", "departures"]
    assert [row[2] for row in rows] == ["fog:1", "fog:5"] * 2
    assert int(rows[0][4]) == 0 < int(rows[2][4]) == int(rows[3][4])
    assert [path.name for path in Path().glob("*.png")] == ["sweep.png"]
    assert cv2.imread("sweep.png").std() > 0


def test_a_bad_model_is_named_and_the_others_still_lap(capsys):
    Path("cut.h5").write_bytes(SHIPPED_MODEL.read_bytes()[:9000])
    assert autopilot("lap", "cut.h5", SHIPPED_MODEL, *QUICK) == 1
    printed = capsys.readouterr()
    assert "cut.h5" in printed.err
    assert "a clean lap" in printed.out


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--circuit", "mountain"], "no circuit 'mountain'"),
        (["--circuit", "9" * 400], "a seed from 0 to"),
        (["--lane", "fast"], "no lane 'fast'"),
        (["--perturb", "hail"], "no weather 'hail'"),
        (["--perturb", "fog:6"], "must be 1 to 5"),
        (["--perturb", "+".join(["fog:1-5"] * 40)], "over the limit"),
        (["--trace", "trace.txt"], ".csv"),
    ],
)
def test_a_mistake_is_refused_before_any_lap(capsys, options, cause):
    assert autopilot("lap", *options) == 1
    printed = capsys.readouterr()
    assert cause in printed.err
    assert not printed.out


def test_it_laps_where_the_compiled_renderer_cannot_be_kept(tmp_path, monkeypatch):
    Path("a-file").touch()
    monkeypatch.setenv("NUMBA_CACHE_LOCATOR_CLASSES", "UserProvidedCacheLocator")
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "a-file" / "cache"))
    run = Script("-m", "autopilot", "lap", *QUICK, cwd=tmp_path)
    assert run.finish() == 0
    assert "a clean lap" in run.output
