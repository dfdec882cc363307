"""Commands that are killed, or that run out of disk, in a folder with spaces and accents."""

import contextlib
import shutil
from unittest import mock

import pytest

from autopilot.model.files.loading import ModelFile
from autopilot.preprocessing.errors import InputError
from autopilot.preprocessing.recordings.reader import read_recording
from tests.support.bags import write_bag
from tests.support.commands import SHIPPED_MODEL, Script, autopilot, wait_until
from tests.support.data import snapshot
from tests.support.networks import save_model


@pytest.fixture
def folder(tmp_path, monkeypatch):
    (folder := tmp_path / "mes données [1]").mkdir()
    monkeypatch.chdir(folder)
    return folder


@contextlib.contextmanager
def disk_full_at(file_bytes):
    resource = pytest.importorskip("resource", reason="Windows cannot limit the size of files")
    earlier = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (file_bytes, earlier[1]))
    try:
        with mock.patch("sys.dont_write_bytecode", True):  # Python would keep cut-off .pyc files.
            yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, earlier)


def kill_once_it_writes(folder, pattern, *arguments):
    with Script("-m", "autopilot", *arguments, cwd=folder) as command:
        wait_until(lambda: any(folder.glob(pattern)))
        command.process.kill()
        assert command.finish() != 0


def test_a_killed_extraction_leaves_no_recording_and_the_next_clears_up(folder):
    bag = write_bag(folder / "drive.bag", 40)
    kill_once_it_writes(folder, ".*.part/IMG/*", "extract", bag, "-o", "tour é")
    assert not (folder / "tour é").exists()
    assert autopilot("extract", bag, "-o", "tour é") == 0
    assert {each.name for each in folder.iterdir()} == {"drive.bag", "tour é"}
    assert len(read_recording("tour é")) > 700


def test_a_killed_video_leaves_the_earlier_one(folder, lap):
    shutil.copytree(lap, "tour é")
    (folder / "tour é.mp4").write_text("earlier")
    kill_once_it_writes(folder, ".*.part.mp4", "video", "tour é", "--fps", 30)
    assert (folder / "tour é.mp4").read_text() == "earlier"


@pytest.mark.parametrize(
    ("command", "target"),
    [
        (["video", "lap"], "lap.mp4"),
        (["inspect", "lap"], "inspection.html"),
        (["extract", "drive.bag", "-o", "extracted"], "extracted"),
        (["export", SHIPPED_MODEL, "-o", "exported"], "exported"),
    ],
)
def test_a_full_disk_names_the_file_and_changes_nothing(folder, lap, capsys, command, target):
    shutil.copytree(lap, "lap")
    write_bag(folder / "drive.bag", 2)
    for name in ("lap.mp4", "inspection.html"):
        (folder / name).write_text("earlier")
    before = snapshot(folder)
    with disk_full_at(3000):
        assert autopilot(*command) == 1
    assert f"{target}: File too large" in capsys.readouterr().err
    assert snapshot(folder) == before


@pytest.mark.parametrize("file_bytes", [100, 20_000, 400_000])
def test_a_full_disk_leaves_the_earlier_model(folder, file_bytes):
    model = ModelFile.read(SHIPPED_MODEL)
    network = model.network()
    (folder / "model.h5").write_text("earlier")
    with disk_full_at(file_bytes), pytest.raises(InputError, match="which is unchanged"):
        save_model(network, model.card, folder / "model.h5")
    assert snapshot(folder) == {folder / "model.h5": b"earlier"}


def test_a_recording_that_ran_out_of_disk_reads_and_is_added_to(folder):
    with disk_full_at(20_000):
        assert autopilot("simulate", "--record", "tour é") == 1
    rows = len(read_recording("tour é"))
    assert rows > 50
    assert autopilot("simulate", "--record", "tour é", "--laps", 0.05) == 0
    recording = read_recording("tour é")
    assert len(recording) > rows
    assert len(recording.skipped) <= 1
