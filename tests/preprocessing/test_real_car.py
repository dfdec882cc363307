import csv
import sys
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from rosbags.highlevel import AnyReader

from autopilot.preprocessing.errors import InputError
from autopilot.preprocessing.frames import decode_frame
from autopilot.preprocessing.real_car.lidar import birds_eye_grid, points_from_scan
from autopilot.preprocessing.real_car.messages import jpeg_of, scan_of
from autopilot.preprocessing.recordings.reader import read_recording
from tests.support.bags import START_NS, TYPES, road_at, wall_packets, wheel_rad, write_bag
from tests.support.commands import SAMPLES, autopilot


def test_the_made_up_steering_report_has_the_real_layout():
    assert (
        TYPES.generate_msgdef("dbw_mkz_msgs/msg/SteeringReport")[1]
        == "25bf2c220d904531d8bc16ab5271325d"
    )


def test_bags_become_one_aligned_recording_in_our_units(tmp_path):
    later = write_bag(tmp_path / "b.bag", 1, start_s=2)
    first = write_bag(tmp_path / "a.bag", 2, packets=wall_packets(10))
    assert autopilot("extract", later, first, "-o", tmp_path / "out") == 0
    recording = read_recording(tmp_path / "out")
    time_s = np.arange(60) / 20
    assert recording.time_s - START_NS / 1e9 == pytest.approx(time_s, abs=1e-3)
    assert recording.steering == pytest.approx([-wheel_rad(t) / 8.2 for t in time_s], abs=1e-4)
    assert (recording.speed_mps[5], recording.throttle[5], recording.brake[5]) == pytest.approx(
        (10, 0.5, 0), abs=1e-6
    )
    assert [recording.jpeg(7, side) for side in range(3)] == [road_at(0.35)] * 3
    assert np.flatnonzero(recording.reversing).tolist() == [20, 21, 22, 23]
    assert (recording.manifest.frame_size, recording.manifest.camera) == ((640, 480), None)
    rows, columns = np.nonzero(recording.lidar_grid(5)[..., 0])
    assert np.hypot(35 - rows - 0.5, 20 - columns - 0.5) == pytest.approx(10, abs=1.2)
    assert len(rows) > 30
    assert not recording.lidar_grid(59).any()
    with (tmp_path / "out" / "driving_log.csv").open() as log:
        assert float(list(csv.DictReader(log))[10]["latitude"]) == pytest.approx(37.40005, abs=1e-7)


def test_a_bag_without_the_usual_topics_lists_them_and_can_be_told(tmp_path, capsys):
    bag = write_bag(tmp_path / "a.bag", 1, center="/front")
    assert autopilot("extract", bag, "-o", tmp_path / "out") == 1
    assert "/front/image_color/compressed (sensor_msgs" in capsys.readouterr().err
    assert (
        autopilot(
            "extract",
            bag,
            "-o",
            tmp_path / "out",
            "--topic",
            "center=/front/image_color/compressed",
        )
        == 0
    )
    assert autopilot("extract", bag, "-o", tmp_path / "out") == 1
    assert "never overwritten" in capsys.readouterr().err
    assert len(read_recording(tmp_path / "out")) == 20


@pytest.mark.parametrize("damage", ["cut", "middle", "text"])
def test_a_damaged_bag_leaves_nothing_behind(tmp_path, capsys, damage):
    good, bad = write_bag(tmp_path / "a.bag", 1), write_bag(tmp_path / "b.bag", 2, start_s=1)
    data, third = bad.read_bytes(), bad.stat().st_size // 3
    spoiled = {
        "cut": data[:third],
        "middle": data[:third] + bytes(third) + data[2 * third :],
        "text": b"no",
    }
    bad.write_bytes(spoiled[damage])
    assert autopilot("extract", good, bad, "-o", tmp_path / "out") == 1
    assert "b.bag is damaged" in capsys.readouterr().err
    assert sorted(tmp_path.iterdir()) == [good, bad]


def test_a_missing_extra_gives_the_command_that_installs_it(tmp_path, monkeypatch, capsys):
    bag = write_bag(tmp_path / "a.bag", 1)
    monkeypatch.setitem(sys.modules, "rosbags.rosbag1", None)
    assert autopilot("extract", bag, "-o", tmp_path / "out") == 1
    assert 'pip install ".[bags]"' in capsys.readouterr().err


def test_the_grid_has_far_at_the_top_and_left_on_the_left():
    grid = birds_eye_grid(
        np.array([[30.5, 10.5, 0.5], [30.5, 10.5, -1], [np.nan, 0, 0], [0, 0, 9]])
    )
    assert np.argwhere(grid[..., 0]).tolist() == [[4, 9]]
    assert grid[4, 9] == pytest.approx((np.log(3) / 4, 0.75))


def write_frames(folder, side, times_ns):
    (folder / side).mkdir()
    for time_ns in times_ns:
        (folder / side / f"{time_ns}.jpg").write_bytes(road_at(0))


def test_an_interpolated_csv_reads_as_a_track(tmp_path):
    lines = ["index,timestamp,width,height,frame_id,filename,angle,torque,speed,lat,long,alt"]
    for side, late_ns in (("left", -6_000_001), ("center", 1), ("right", 7_000_001)):
        times_ns = [START_NS + late_ns + n * 50_000_000 for n in range(3)]
        write_frames(tmp_path, side, times_ns)
        lines += [
            f"x,{t},640,480,{side}_camera,{side}/{t}.jpg,0.82,0,5,37,-122,0" for t in times_ns
        ]
    (tmp_path / "interpolated.csv").write_text("\n".join([*lines, "x,1.4794E+18,640"]))
    (tmp_path / "steering.csv").write_text("another file of the export")
    recording = read_recording(tmp_path)
    assert list(recording.images[1]) == [
        f"{side}/{START_NS + ns}.jpg"
        for side, ns in (("center", 50_000_001), ("left", 43_999_999), ("right", 57_000_001))
    ]
    assert (recording.steering[0], recording.speed_mps[0], recording.driving_s) == pytest.approx(
        (-0.1, 5, 0.1), abs=1e-5
    )
    assert [line for line, _ in recording.skipped] == [11]


def test_the_ch2_folder_reads_with_its_true_labels_only(tmp_path):
    write_frames(tmp_path, "center", [START_NS + 3])
    text = f"frame_id,steering_angle,public\n{START_NS + 3},-0.41,0\n"
    (tmp_path / "final_example.csv").write_text(text)
    with pytest.raises(InputError, match="made up"):
        read_recording(tmp_path)
    (tmp_path / "CH2_final_evaluation.csv").write_text(text)
    recording = read_recording(tmp_path)
    assert (recording.steering[0], recording.manifest.signals) == (pytest.approx(0.05), ())


def messages_in(name):
    with AnyReader([SAMPLES / "bags" / name]) as bag:
        return {each.topic: bag.deserialize(raw, each.msgtype) for each, _, raw in bag.messages()}


@pytest.mark.samples
@pytest.mark.parametrize("camera", ["hand_color", "hand_mono", "frontleft"])
def test_real_raw_and_compressed_images_decode_alike(camera):
    raw = messages_in("ctu-raw.bag")[f"/spot/camera/{camera}/image"]
    compressed = messages_in("ctu-compressed.bag")[f"/spot/camera/{camera}/image/compressed"]
    assert jpeg_of(compressed) == compressed.data.tobytes()
    one, other = (
        cv2.blur(decode_frame(jpeg_of(each)), (5, 5)).astype(int) for each in (raw, compressed)
    )
    assert np.abs(one - other).mean() < 3


@pytest.mark.samples
def test_a_real_point_cloud_decodes():
    cloud = messages_in("swri-PointCloud2.bag")["/pointcloud2"]
    points = points_from_scan(scan_of(cloud))
    assert points.shape == (124_914, 3)
    assert np.array_equal(points[1], np.frombuffer(cloud.data, "<f4", 3, cloud.point_step))
    assert birds_eye_grid(points - np.median(points, axis=0))[..., 0].any()  # Its frame is a map.


@pytest.mark.samples
@pytest.mark.parametrize(("name", "lasers"), [("hdl32", 32), ("vlp16_gps", 16)])
def test_real_velodyne_packets_decode(name, lasers):
    capture, at, packets = (
        (SAMPLES / "bags" / f"mrpt-sample_velodyne_{name}.pcap").read_bytes(),
        24,
        [],
    )
    while at < len(capture) and len(packets) < 75:
        size = int.from_bytes(capture[at + 8 : at + 12], "little")
        at += 16 + size
        if size == 1248:
            packets.append(SimpleNamespace(data=np.frombuffer(capture[at - 1206 : at], np.uint8)))
    points = points_from_scan(scan_of(SimpleNamespace(packets=packets)))
    far = points[np.linalg.norm(points, axis=1) > 2]
    elevations = np.sort(np.degrees(np.arctan2(far[:, 2], np.hypot(far[:, 0], far[:, 1]))))
    assert len(points) > 5000
    assert lasers / 2 < 1 + (np.diff(elevations) > 0.4).sum() <= lasers
