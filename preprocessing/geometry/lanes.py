"""Which part of the road to keep to."""

from autopilot.preprocessing.errors import InputError

LANES = {"left": -0.5, "centre": 0.0, "right": 0.5}  # As shares of the way to the right edge.


def lane_named(lane: str | None) -> str | None:
    if lane is None:
        return None
    if (name := str(lane).lower().replace("center", "centre")) not in LANES:
        raise InputError(f"There is no lane {lane!r}; choose from {', '.join(LANES)}.")
    return name


def describe_lane(lane: str) -> str:
    return "the middle of the road" if lane == "centre" else f"the {lane} lane"
