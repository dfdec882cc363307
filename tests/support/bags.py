"""Bags with the topics and 2016 message layouts of Udacity's car, and made-up contents."""

import math

import numpy as np
from rosbags.rosbag1 import Writer
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from autopilot.preprocessing.frames import encode_frame

START_NS = 1_479_424_215_000_000_000


def _fields(kind, names):
    return "".join(f"{kind} {name}\n" for name in names.split())


_HEADER = "std_msgs/Header header\n"
_PEDAL = _HEADER + _fields("float32", "pedal_input pedal_cmd pedal_output")
_LAYOUTS = {
    "dbw_mkz_msgs/msg/SteeringReport": _HEADER
    + _fields(
        "float32", "steering_wheel_angle steering_wheel_angle_cmd steering_wheel_torque speed"
    )
    + _fields("bool", "enabled override driver fault_wdc fault_bus1 fault_bus2")
    + _fields("bool", "fault_calibration fault_connector"),
    "dbw_mkz_msgs/msg/WatchdogCounter": "uint8 source",
    "dbw_mkz_msgs/msg/ThrottleReport": _PEDAL
    + _fields("bool", "enabled override driver")
    + "WatchdogCounter watchdog_counter\n"
    + _fields("bool", "fault_wdc fault_ch1 fault_ch2 fault_connector"),
    "dbw_mkz_msgs/msg/BrakeReport": _PEDAL
    + _fields("float32", "torque_input torque_cmd torque_output")
    + _fields("bool", "boo_input boo_cmd boo_output enabled override driver")
    + "WatchdogCounter watchdog_counter\n"
    + _fields("bool", "watchdog_braking fault_wdc fault_ch1 fault_ch2 fault_boo fault_connector"),
    "dbw_mkz_msgs/msg/Gear": "uint8 gear",
    "dbw_mkz_msgs/msg/GearReport": _HEADER + "Gear state\nGear cmd\nbool override\nbool fault_bus",
    "velodyne_msgs/msg/VelodynePacket": "time stamp\nuint8[1206] data",
    "velodyne_msgs/msg/VelodyneScan": _HEADER + "VelodynePacket[] packets",
}
TYPES = get_typestore(Stores.ROS1_NOETIC)
for _name, _layout in _LAYOUTS.items():
    TYPES.register(get_types_from_msg(_layout, _name))


def message(kind, **given):
    """Fields that are not given are zero."""

    def zero(node, details):
        if node.name == "NAME":
            return message(details)
        if node.name == "BASE":
            return "" if details[0] == "string" else 0
        return np.zeros(details[1])

    return TYPES.types[kind](
        **{
            name: given[name] if name in given else zero(*field)
            for name, field in TYPES.fielddefs[kind][1]
        }
    )


def wheel_rad(time_s):
    return 0.8 * math.sin(time_s)


def road_at(time_s, size=(640, 480)):
    """A bright stripe that lies to the left when the wheel is turned left."""
    width, height = size
    frame = np.full((height, width, 3), 60, np.uint8)
    column = round(width * (0.5 - 0.4 * wheel_rad(time_s)))
    frame[:, column - width // 20 : column + width // 20] = 230
    return encode_frame(frame)


def write_bag(path, seconds, *, start_s=0, packets=(), jpeg_at=road_at, center="/center_camera"):
    """The car reverses from 1.0 s to 1.2 s. Messages are logged a little late and out of order."""
    connections = {}
    with Writer(path) as writer:

        def write(topic, kind, time_s, **given):
            time_ns = START_NS + round(time_s * 1e9)
            stamp = message(
                "builtin_interfaces/msg/Time", sec=time_ns // 10**9, nanosec=time_ns % 10**9
            )
            content = message(kind, header=message("std_msgs/msg/Header", stamp=stamp), **given)
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, kind, typestore=TYPES)
            late_ns = time_ns // 10**7 % 3 * 40_000_000
            writer.write(connections[topic], time_ns + late_ns, TYPES.serialize_ros1(content, kind))

        scan = [message("velodyne_msgs/msg/VelodynePacket", data=each) for each in packets]
        for tick in range(start_s * 100, (start_s + seconds) * 100):
            time_s = tick / 100
            if tick % 2 == 0:
                for name, given in (
                    ("Steering", {"steering_wheel_angle": wheel_rad(time_s), "speed": 10}),
                    ("Throttle", {"pedal_input": 0.475}),
                    ("Brake", {"pedal_input": 0.15}),
                ):
                    write(
                        f"/vehicle/{name.lower()}_report",
                        f"dbw_mkz_msgs/msg/{name}Report",
                        time_s,
                        **given,
                    )
            if tick % 5 == 0:
                data = np.frombuffer(jpeg_at(time_s), np.uint8)
                for camera, late_s in (
                    (center, 0),
                    ("/left_camera", 0.004),
                    ("/right_camera", 0.008),
                ):
                    topic = f"{camera}/image_color/compressed"
                    write(
                        topic,
                        "sensor_msgs/msg/CompressedImage",
                        time_s + late_s,
                        format="jpeg",
                        data=data,
                    )
                gear = message("dbw_mkz_msgs/msg/Gear", gear=2 if 100 <= tick < 120 else 4)
                write("/vehicle/gear_report", "dbw_mkz_msgs/msg/GearReport", time_s, state=gear)
            if tick % 10 == 0 and scan:
                write("/velodyne_packets", "velodyne_msgs/msg/VelodyneScan", time_s, packets=scan)
            if tick % 100 == 0:
                place = {"latitude": 37.4 + time_s / 1e4, "longitude": -122.1}
                write("/vehicle/gps/fix", "sensor_msgs/msg/NavSatFix", time_s, **place)
    return path


def wall_packets(distance_m, count=181):
    """One turn of an HDL-32E inside a round wall."""
    block = np.dtype(
        [("flag", "<u2"), ("azimuth", "<u2"), ("returns", [("range", "<u2"), ("light", "u1")], 32)]
    )
    blocks = np.zeros(count * 12, block)
    blocks["flag"], blocks["azimuth"] = 0xEEFF, np.linspace(0, 36000, count * 12, endpoint=False)
    blocks["returns"]["range"] = distance_m / 0.002
    tails = np.tile(np.array([0, 0, 0, 0, 0x37, 0x21], np.uint8), (count, 1))
    return list(np.hstack([blocks.view(np.uint8).reshape(count, 1200), tails]))
