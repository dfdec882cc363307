import threading

import pytest

from autopilot.driving.pilot import Command, Telemetry
from autopilot.driving.recorder import Recorder
from autopilot.preprocessing.errors import InputError
from autopilot.preprocessing.frames import decode_frame
from autopilot.preprocessing.recordings.reader import read_recording
from autopilot.preprocessing.recordings.writer import RecordingWriter
from tests.support.data import road_jpeg, snapshot, write_recording

NOON_S = 1_700_049_600


def show(recorder, *offsets_m):
    for jpeg in map(road_jpeg, offsets_m):
        recorder.observe(Telemetry(decode_frame(jpeg), 5.0, jpeg=jpeg), Command(0.25, -0.5))


def test_taken_names_move_on_and_only_repeats_are_left_out(tmp_path):
    taken = tmp_path / "2023_11_15_12_00_00_001.jpg"
    taken.write_text("from the course's script")
    recorder = Recorder(tmp_path, pytest.fail, clock=lambda: NOON_S)
    show(recorder, 0, 0, 2, 0)
    recorder.close()
    run = read_recording(tmp_path)
    assert list(run.images[:, 0]) == [f"2023_11_15_12_00_00_00{n}.jpg" for n in (0, 2, 3)]
    assert [run.jpeg(row) for row in range(3)] == list(map(road_jpeg, (0, 2, 0)))
    assert (run.steering[0], run.throttle[0], run.brake[0]) == (0.25, 0, 0.5)
    assert run.manifest.driver == "model"
    assert taken.read_text() == "from the course's script"


def test_a_run_that_was_killed_in_mid_row_is_added_to(tmp_path):
    for cut_bytes in (3, 0):
        recorder = Recorder(tmp_path, pytest.fail)
        show(recorder, 0, 2)
        recorder.close()
        log = tmp_path / "driving_log.csv"
        log.write_bytes(log.read_bytes()[: -cut_bytes or None])
    run = read_recording(tmp_path)
    assert (len(run), len(run.skipped)) == (3, 1)


@pytest.mark.parametrize("inside", [".", "data", "data/IMG"])
def test_a_persons_recording_is_refused_untouched(tmp_path, inside):
    write_recording(tmp_path / "data", ["0,1,0,9"])
    before = snapshot(tmp_path)
    with pytest.raises(InputError, match="person's recording"):
        Recorder(tmp_path / inside, print)
    assert snapshot(tmp_path) == before


def test_a_stalled_disk_drops_frames_past_the_queue_and_says_so(tmp_path, monkeypatch):
    disk_is_back, said, write = threading.Event(), [], RecordingWriter.write
    monkeypatch.setattr(RecordingWriter, "write", lambda *a: disk_is_back.wait(30) and write(*a))
    recorder = Recorder(tmp_path, said.append, queue_bytes=len(road_jpeg(0) + road_jpeg(2)) * 2)
    show(recorder, *[0, 2] * 5)
    assert recorder.written == 0
    disk_is_back.set()
    assert "6 were dropped" in recorder.close()
    assert (len(read_recording(tmp_path)), len(said)) == (4, 1)


def test_a_full_disk_is_reported_once(tmp_path, monkeypatch):
    def fail(*_):
        raise OSError("No space left on device")

    monkeypatch.setattr(RecordingWriter, "write", fail)
    recorder = Recorder(tmp_path, (said := []).append)
    show(recorder, 0, 2, 0)
    assert "3 were dropped" in recorder.close()
    assert len(said) == 1
    assert "No space" in said[0]


def test_frames_keep_their_spacing_after_the_clock_is_set_back(tmp_path):
    for run_s in ([0, 0.125, -3600, -3599.875, -3599.75], [-7200, -7199.875]):
        recorder = Recorder(tmp_path, pytest.fail, clock=iter(NOON_S + s for s in run_s).__next__)
        show(recorder, *[0, 2, 0, 2, 0][: len(run_s)])
        recorder.close()
    run = read_recording(tmp_path)
    assert run.step_s == pytest.approx([0.125, 0, 0.125, 0.125, 0, 0.125, 0])
    assert sorted(run.time_s) == list(run.time_s)
