import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from autopilot.preprocessing.errors import InputError
from autopilot.preprocessing.frames import encode_frame
from autopilot.preprocessing.geometry.car import MPS_PER_MPH
from autopilot.preprocessing.recordings.driving_log import parse_log
from autopilot.preprocessing.recordings.log_numbers import DoubtfulNumbersError, read_split_controls
from autopilot.preprocessing.recordings.reader import read_recording
from tests.support.commands import SAMPLES, autopilot
from tests.support.data import snapshot, write_recording

ROWS = ["-0.25,1,0,12.5", "4.5E-06,0,0.75,7.820766E-05", "1,0.5,0,30.19"]
COMMAS = [row.replace(",", ";").replace(".", ",") for row in ROWS]


def columns(recording):
    speed_mph = recording.speed_mps / MPS_PER_MPH
    return np.stack([recording.steering, recording.throttle, recording.brake, speed_mph], axis=1)


def assert_is_the_clean_log(recording):
    assert np.allclose(columns(recording), [[float(n) for n in row.split(",")] for row in ROWS])
    assert np.allclose(np.diff(recording.time_s), 0.1)
    assert not recording.skipped


@pytest.mark.parametrize(
    ("controls", "row", "header"),
    [
        (ROWS, "C:\\a b\\IMG\\{0}, C:\\a b\\IMG\\{1}, C:\\a b\\IMG\\{2}, {3}", ""),
        (ROWS, "/x, y/IMG/{0},/x, y/IMG/{1},/x, y/IMG/{2},{3}", ""),
        (ROWS, '"IMG/{0}","IMG/{1}","IMG/{2}",{3},,', "Laps of Monday\n\n,,,"),
        (ROWS, '"{0},{1},{2},{3}"', ""),
        (ROWS, "{0},,,{3}", ""),
        (ROWS, "{3},{0},{1},{2},note", "steering,throttle,brake,speed,center,left,right,remark"),
        (
            ROWS,
            "{0},0.5,0.5,{3},9",
            "image,steering_left,angle,Steering,throttle,brake,speed,top_speed",
        ),
        (ROWS, "{0},0.5,1,{3}", "image,steer_l,reverse,steering_center,throttle,brake,speed (mph)"),
        (COMMAS, "{0};{1};{2};{3}", "\ufeffcenter;left;right;steering;throttle;brake;speed"),
        ([row.replace(";", ", ") for row in COMMAS], "{0}, {1}, {2}, {3}", ""),
        ([row.replace(";", ",") for row in COMMAS], "{0},{1},{2},{3}", ""),
        ([row.replace(";", "\t") for row in COMMAS], "{0}\t{1}\t{2}\t{3}", ""),
    ],
)
def test_a_log_reads_the_same_however_it_was_saved(tmp_path, controls, row, header):
    write_recording(tmp_path, controls, row=row, header=header)
    assert_is_the_clean_log(read_recording(tmp_path))


@pytest.mark.samples
def test_every_sample_log_reads_as_the_clean_one(tmp_path):
    shutil.copytree(SAMPLES / "lake" / "IMG", tmp_path / "IMG", copy_function=shutil.copyfile)
    (tmp_path / "IMG").chmod(0o755)
    recordings = {}
    for log in (SAMPLES / "logs").glob("*.csv"):
        shutil.copyfile(log, tmp_path / "driving_log.csv")
        recordings[log.stem] = read_recording(tmp_path)
    clean = recordings["clean"]
    assert (len(recordings), len(clean)) == (18, 24)
    for name, recording in recordings.items():
        assert list(recording.images[:, 0]) == list(clean.images[:, 0]), name
        assert np.array_equal(columns(recording), columns(clean)), name
        assert len(recording.skipped) == (name == "cut-off-last-row"), name


@pytest.mark.parametrize("form", ["nested", "zip", "zip in folder", "log file"])
def test_a_track_is_found_by_name_in_any_layout(tmp_path, monkeypatch, form):
    monkeypatch.chdir(tmp_path)
    track = tmp_path / "recordings" / "track1"
    source = tmp_path / "source" if "zip" in form else track
    write_recording(source / "data" / "data", ROWS)
    (source / "__MACOSX").mkdir()
    (source / "__MACOSX" / "driving_log.csv").write_bytes(b"\x00\x05")
    if "zip" in form:
        shutil.make_archive(track if form == "zip" else track / "data", "zip", source)
    name = "track1/data/data/driving_log.csv" if form == "log file" else "track1"
    assert_is_the_clean_log(read_recording(name))


def test_images_of_one_name_in_several_folders_are_told_apart(tmp_path):
    write_recording(tmp_path / "a", ROWS)
    write_recording(tmp_path / "b", ROWS, row="D:\\laps\\b\\IMG\\{0},,,{3}")
    (tmp_path / "b" / "driving_log.csv").rename(tmp_path / "driving_log.csv")
    assert all(name.startswith("b/") for name in read_recording(tmp_path).images[:, 0])


def test_bad_rows_and_images_are_counted_by_line_and_nothing_changes(tmp_path):
    write_recording(tmp_path, ["0,1,0,9"] * 6 + ["nan,1,0,9", "25,1,0,9", "0,1,0", "0,1,0,9"])
    centres = sorted(tmp_path.glob("IMG/center*"))
    centres[0].unlink()
    centres[1].write_bytes(centres[1].read_bytes()[:700])
    centres[2].write_text("version https://git-lfs.github.com/spec/v1")
    centres[3].write_bytes(encode_frame(np.zeros((66, 200, 3), np.uint8)))
    sorted(tmp_path.glob("IMG/left*"))[4].unlink()
    before = snapshot(tmp_path)
    recording = read_recording(tmp_path)
    causes = {
        1: "missing",
        2: "cut off",
        3: "LFS",
        4: "200x66",
        7: "nan",
        8: "outside",
        9: "4 numbers",
    }
    assert [line for line, _ in recording.skipped] == list(causes)
    assert all(causes[line] in reason for line, reason in recording.skipped)
    assert list(recording.log_row) == [4, 5, 9]
    assert recording.has_camera[0].tolist() == [True, False, True]
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda folder: shutil.rmtree(folder / "IMG"), "no usable row.*line 1.*is missing"),
        (lambda folder: (folder / "driving_log.csv").unlink(), "holds no driving_log.csv"),
        (lambda folder: (folder / "driving_log.csv").write_text(""), "no row that names"),
        (lambda folder: (folder / "recording.json").write_text("{"), "recording.json is damaged"),
        (lambda folder: (folder / "recording.json").write_text('{"format_version":9}'), "newer"),
        (shutil.rmtree, "Training Mode.*Udacity's sample.*zip"),
    ],
)
def test_an_unusable_track_names_the_cause(tmp_path, spoil, cause):
    spoil(write_recording(tmp_path / "track", ROWS))
    with pytest.raises(InputError, match=cause):
        read_recording(tmp_path / "track")


@pytest.mark.parametrize("row", ["0,0,0,3,2", "-12.5,1,0,9"])
def test_a_log_of_doubtful_numbers_is_refused_and_not_thinned(tmp_path, row):
    write_recording(tmp_path, ["0,1,0,9", row] * 12)
    with pytest.raises(InputError, match=r"ambiguous.*line 2"):
        read_recording(tmp_path)


def test_rival_columns_are_refused_by_name(tmp_path):
    header = "image,steering_left,steering_right,throttle,brake,speed"
    write_recording(tmp_path, ROWS, row="{0},0,{3}", header=header)
    with pytest.raises(InputError, match=r"ambiguous.*steering_left and steering_right"):
        read_recording(tmp_path)


@pytest.mark.parametrize(
    ("megabytes", "cause"), [(1, "not a driving log"), (257, "limit of 256 MB")]
)
def test_a_video_is_refused_as_a_log(tmp_path, capsys, megabytes, cause):
    with open(tmp_path / "lap.mp4", "wb") as video:
        video.truncate(megabytes * 2**20)
    assert autopilot("inspect", tmp_path / "lap.mp4", "--json") == 1
    assert cause in capsys.readouterr().err


def test_a_shuffled_log_is_put_back_in_order(tmp_path):
    log = write_recording(tmp_path, [f"0,1,0,{n}" for n in range(30)]) / "driving_log.csv"
    log.write_text("\n".join(np.random.default_rng(0).permutation(log.read_text().split())))
    recording = read_recording(tmp_path)
    assert recording.stretches == [range(30)]
    assert np.allclose(columns(recording)[:, 3], range(30))


def test_gaps_and_reversing_break_a_recording_into_stretches(tmp_path):
    forward, backward = ["0,1,0,5", "0,0,1,4", "0,0,1,0"], ["0,0,1,2", "0,0,1,6", "0,1,0,3"]
    write_recording(tmp_path, [*forward, *backward, "0,1,0,0.1", *["0,1,0,4"] * 12])
    recording = read_recording(tmp_path)
    assert np.flatnonzero(recording.reversing).tolist() == [2, 3, 4, 5]
    with_gap = recording.take([*range(9), 17, 18])
    assert with_gap.stretches == [range(2), range(6, 9), range(9, 11)]


@given(st.floats(-1, 1), st.floats(0, 1), st.booleans(), st.floats(0, 31))
def test_decimal_commas_are_read_rightly_or_not_at_all(steering, pedal, braking, speed):
    values = [steering + 0.0, *((0, pedal) if braking else (pedal, 0)), speed]
    printed = [f"{value:.7G}" for value in values]
    try:
        read = read_split_controls(",".join(printed).replace(".", ",").split(","))
    except DoubtfulNumbersError:
        return
    assert list(read) == list(map(float, printed))


@given(st.lists(st.sampled_from([*',;\t"\n .-01E\x00', "center_1.jpg", "left.jpg", "0,1,0,3"])))
def test_any_text_gives_rows_in_range_or_counted_skips(pieces):
    rows, skipped = parse_log("".join(pieces), "log")
    assert all(abs(row.controls.steering) <= 1 and row.paths[0] for row in rows)
    assert not {row.line for row in rows} & {each.line for each in skipped}
