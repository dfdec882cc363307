import av
import numpy as np
import pytest

from autopilot.preprocessing.frames import decode_frame
from autopilot.preprocessing.recordings.frame_names import stamp_from_ms
from tests.support.commands import SHIPPED_MODEL, autopilot
from tests.support.data import START_MS, road_jpeg


@pytest.fixture
def course_run(tmp_path):
    """Loose frames with no log, at uneven times, with an hour's pause before the last."""
    folder = tmp_path / "run.1"
    folder.mkdir()
    for number, time_ms in enumerate((0, 1, 200, 900, 3_600_000)):
        (folder / f"{stamp_from_ms(START_MS + time_ms)}.jpg").write_bytes(road_jpeg(number % 2))
    return folder


def watch(path):
    with av.open(path) as video:
        codec = video.streams.video[0].codec_context
        assert (codec.name, codec.pix_fmt) == ("h264", "yuv420p")
        frames = list(video.decode())
        return [each.time for each in frames], [each.to_ndarray(format="rgb24") for each in frames]


def test_a_course_folder_plays_in_real_time_with_true_colours(course_run):
    assert autopilot("video", f"{course_run}/") == 0
    times_s, frames = watch(f"{course_run}.mp4")
    assert times_s == pytest.approx([0, 0.001, 0.2, 0.9, 0.967], abs=0.001)
    assert np.abs(frames[0].astype(int) - decode_frame(road_jpeg(0))).mean() < 5


def test_fps_spaces_frames_evenly_and_a_broken_one_is_reported(course_run, capsys):
    max(course_run.iterdir()).write_bytes(b"")
    assert autopilot("video", course_run, "--fps", 10) == 0
    assert watch(f"{course_run}.mp4")[0] == pytest.approx([0, 0.1, 0.2, 0.3])
    assert "Left out 1" in capsys.readouterr().err


def test_the_overlay_draws_the_path_where_the_model_steers(course_run):
    assert autopilot("video", course_run, "--overlay", "--model", SHIPPED_MODEL, "--fps", 5) == 0

    def path_column(frame):
        road = frame[150:190].astype(int)
        return np.argwhere(road[..., 2] - road[..., 0] > 30)[:, 1].mean()

    centred, right_of_centre = map(path_column, watch(f"{course_run}-overlay.mp4")[1][:2])
    assert right_of_centre < centred - 10


def test_a_folder_with_nothing_to_show_leaves_no_video(tmp_path, capsys):
    (tmp_path / "run").mkdir()
    (tmp_path / "run" / "a.jpg").write_text("no")
    assert autopilot("video", tmp_path / "run") == 1
    assert "no usable frame" in capsys.readouterr().err
    assert [each.name for each in tmp_path.iterdir()] == ["run"]
