"""Which of a bag's topics fills which role."""

from collections.abc import Mapping

from autopilot.preprocessing.errors import InputError

_IMAGES = ("CompressedImage", "Image")
CAMERAS = ("center", "left", "right")
# Each role's message types, and its usual topics in order of preference.
ROLES: dict[str, tuple[tuple[str, ...], tuple[str, ...]]] = {
    **{
        side: (_IMAGES, (f"/{side}_camera/image_color/compressed", f"/{side}_camera/image_color"))
        for side in CAMERAS
    },
    "steering": (("SteeringReport",), ("/vehicle/steering_report",)),
    "throttle": (("ThrottleReport",), ("/vehicle/throttle_report",)),
    "brake": (("BrakeReport",), ("/vehicle/brake_report",)),
    "gear": (("GearReport",), ("/vehicle/gear_report",)),
    "gps": (("NavSatFix",), ("/vehicle/gps/fix", "/fix")),
    # Not just any PointCloud2: /vehicle/sonar_cloud is the parking sonar.
    "lidar": (("VelodyneScan", "PointCloud2"), ("/velodyne_packets", "/velodyne_points")),
}


def choose_topics(held: Mapping[str, str], overrides: Mapping[str, str]) -> dict[str, str]:
    """The role of each topic to read. `held` gives the message type of every topic."""
    listing = "".join(f"\n  {topic} ({kind})" for topic, kind in sorted(held.items()))
    if unknown := set(overrides) - set(ROLES):
        raise InputError(f"There is no role {min(unknown)!r}; choose from {', '.join(ROLES)}.")
    chosen: dict[str, str] = {}
    for role, (kinds, usual) in ROLES.items():
        wanted = [overrides[role]] if role in overrides else usual
        topic = next(
            (each for each in wanted if held.get(each, "").rpartition("/")[2] in kinds), None
        )
        if topic in chosen:
            raise InputError(f"{topic} cannot be both {chosen[topic]} and {role}.")
        if topic:
            chosen[topic] = role
        elif role in overrides or role in ("center", "steering"):
            raise InputError(
                f"Found no {role} topic ({' or '.join(kinds)} on {wanted[0]}). "
                f"Name one with --topic {role}=TOPIC. There are:{listing or ' none'}"
            )
    return chosen
