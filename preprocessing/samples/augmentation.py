"""The settings of the one sampling pipeline."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Viewpoints:
    """Views from other poses, labelled by the driver's path. The first five are deviations."""

    # Only a sideways warp bends what stands up, and a network would steer by those marks.
    offset_m: float = 0.0
    one_camera_offset_m: float = 0.3  # With no side camera, nothing else shows the way back.
    yaw_rad: float = 0.04
    pitch_rad: float = 0.03
    roll_rad: float = 0.03
    mirror: bool = True
    side_cameras: bool = True
    smeared_share: float = 0.4
    mark_corridor: bool = False


@dataclass(frozen=True)
class Circuits:
    """True views of generated circuits, labelled by the expert."""

    share: float = 0.75  # Of each batch.
    from_mistakes: bool = True  # The network itself drives to half of them.
    road_ahead: bool = True  # The network gives that too. A recording alone could not teach it all.


@dataclass(frozen=True)
class Augmentation:
    balance: float = 0.0  # From 0, as recorded, to 1, toward a uniform histogram.
    circuits: Circuits | None = None
    viewpoints: Viewpoints | None = None  # In place of the next three, and of recorded labels.
    side_correction: float | None = None  # None keeps to the centre camera.
    shift_px: tuple[float, float] = (0, 0)
    flip: bool = False
    effects: tuple[str, ...] = ()
