import pytest

from tests.support.commands import autopilot, json_lines
from tests.support.data import write_recording

WEAVING = ["0.2,1,0,20", "-0.2,1,0,20"] * 100


@pytest.mark.parametrize(
    ("controls", "kinds"),
    [
        (WEAVING, []),
        (WEAVING[:20], ["too-short"]),
        (WEAVING[:80] + ["0,1,0,20"] * 120, ["mostly-straight"]),
        (["-0.2,1,0,20"] * 200, ["one-sided"]),
        (["0,0,0,0"] * 30 + WEAVING, ["standstill"]),
        (["0,0,1,0.6", "0,0,1,2", "0,0,1,4", "0,1,0,1", *WEAVING], ["reversing"]),
        ([*WEAVING, "oops"], ["missing-images"]),
    ],
)
def test_each_fault_of_a_recording_gets_its_own_finding(tmp_path, capsys, controls, kinds):
    write_recording(tmp_path, controls, step_ms=400)
    assert autopilot("inspect", tmp_path, "--json") == 0
    assert [each["kind"] for each in json_lines(capsys)[0]["findings"]] == kinds


def test_json_has_the_figures_and_writes_no_report(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    write_recording(tmp_path / "t", ["0.5,1,0,10", "0,1,0,20", "x"])
    assert autopilot("inspect", "t", "--json") == 0
    (summary,) = json_lines(capsys)
    figures = [summary[key] for key in ("rows", "skipped", "steering_mean", "speed_mph_mean")]
    assert figures == pytest.approx([2, 1, 0.25, 15])
    assert summary["skipped_rows"][0]["line"] == 3
    assert not list(tmp_path.glob("*.html"))
