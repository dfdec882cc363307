"""Tracks that hold more than one log."""

import shutil

import pytest

from autopilot.preprocessing.recordings.manifest import Manifest
from autopilot.preprocessing.recordings.reader import read_recording
from tests.support.data import write_recording

MINE, SAMPLE = ["0.1,1,0,10"] * 3, ["0.2,1,0,20"] * 4


@pytest.fixture
def track(tmp_path):
    return write_recording(tmp_path / "track1", MINE)


def said(recording):
    return " ".join(each.what for each in recording.findings)


@pytest.mark.parametrize("place", ["track1/data", "track1/a/b", "track1/data.zip", "track1.zip"])
def test_a_second_log_is_read_after_the_first(track, tmp_path, place):
    is_zip = place.endswith(".zip")
    sample = write_recording(tmp_path / ("sample" if is_zip else place), [*SAMPLE, "cut off"])
    for image in sample.glob("IMG/*"):  # The same names as the first log's, but other bytes.
        image.write_bytes(image.read_bytes() + b"!")
    if is_zip:
        shutil.make_archive(tmp_path / place.removesuffix(".zip"), "zip", sample)
    recording = read_recording(track)
    assert list(recording.steering) == [0.1] * 3 + [0.2] * 4
    assert [recording.jpeg(row).endswith(b"!") for row in range(7)] == [False] * 3 + [True] * 4
    assert recording.stretches == [range(3), range(3, 7)]
    assert "Several logs are read as one" in said(recording)
    assert "driving_log.csv)" in recording.skipped[0].reason
    assert list(read_recording(track, slice(2, 4)).log_row) == [2, 3]


def test_a_backup_does_not_bring_back_deleted_rows(track):
    shutil.make_archive(track, "zip", track)
    log = track / "driving_log.csv"
    log.write_text(log.read_text().partition("\n")[2])
    recording = read_recording(track)
    assert len(recording) == 2
    assert "lists the same frames" in said(recording)


def test_a_models_run_an_empty_log_and_one_of_another_name_are_left_out_by_name(track):
    run = write_recording(track / "run1", SAMPLE)
    (run / "recording.json").write_text(Manifest(driver="model").to_json())
    write_recording(track / "empty", [])
    (track / "driving_log_2.csv").touch()
    recording = read_recording(track)
    assert len(recording) == len(MINE)
    assert all(name in said(recording) for name in ("run1", "empty", "driving_log_2.csv"))
