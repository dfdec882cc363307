"""The settings of the one sampling pipeline."""

from dataclasses import dataclass

from autopilot.preprocessing.samples.viewpoints import Spread


@dataclass(frozen=True)
class Viewpoints:
    """Viewpoint augmentation: views from other poses, labelled by the driver's path."""

    plain: Spread = Spread(
        offset_m=0.9,
        yaw_rad=0.06,
        pitch_rad=0.04,
        roll_rad=0.06,
        bend_per_m=0.025,
        hill_per_m=0.003,
        twist_per_m=0.004,
    )
    repainted: Spread = Spread(
        offset_m=1.2,
        yaw_rad=0.2,
        pitch_rad=0.05,
        roll_rad=0.09,
        bend_per_m=0.055,
        hill_per_m=0.014,
        twist_per_m=0.012,
    )
    repainted_share: float = 0.5
    # Hairpins cannot be repainted, so there the plain views must teach recovery from wide angles.
    winding_yaw_gain: float = 2.5
    # A network hedges less in sharp bends that it has seen, and the full gain would cut corners.
    winding_feedforward_share: float = 0.5
    mirror: bool = True
    side_cameras: bool = True
    mark_corridor: bool = False


@dataclass(frozen=True)
class Augmentation:
    balance: float = 0.0  # From 0, as recorded, to 1, toward a uniform histogram.
    viewpoints: Viewpoints | None = None  # In place of the next three, and of recorded labels.
    side_correction: float | None = None  # None keeps to the centre camera.
    shift_px: tuple[float, float] = (0, 0)
    flip: bool = False
    effects: tuple[str, ...] = ()
