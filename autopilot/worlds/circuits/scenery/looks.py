"""What a circuit's surfaces, plants and light look like. Colours are as the sun shows them."""

import math
from dataclasses import dataclass

import numpy as np

from autopilot.preprocessing.arrays import Floats

Rgb = tuple[float, float, float]


@dataclass(frozen=True)
class Sun:
    bearing_deg: float
    elevation_deg: float
    shade: Rgb  # The light on a surface that faces away.
    light: Rgb = (1.0, 1.0, 1.0)  # The light on level ground.
    shadows: float = 1.0  # The share of the direct light that a cast shadow takes away.

    @property
    def direction(self) -> Floats:
        bearing_rad, up_rad = math.radians(self.bearing_deg), math.radians(self.elevation_deg)
        level = math.cos(up_rad)
        return np.array(
            [level * math.sin(bearing_rad), math.sin(up_rad), level * math.cos(bearing_rad)]
        )


@dataclass(frozen=True)
class Sky:
    zenith: Rgb
    horizon: Rgb
    haze: Rgb
    haze_m: float  # The distance at which half of a colour is haze.
    depth: float = 0.2  # How far up the horizon's colour reaches, as the sine of an angle.


@dataclass(frozen=True)
class Surface:
    colour: Rgb
    grain: float  # The contrast of its fine texture.
    patches: float  # And of its coarse one.
    sheen: float = 0.0  # How much brighter a road is where it is seen at a glancing angle.


@dataclass(frozen=True)
class Line:
    """It is painted on both sides of the middle."""

    at: float  # 0 is the road's middle, and 1 its edge.
    width_m: float
    colour: Rgb
    dashes: int = 0  # In 16 m. 0 is an unbroken line.


Marking = tuple[Line, ...]


@dataclass(frozen=True)
class Kerb:
    surface: Surface
    width_m: float
    rise_m: float


@dataclass(frozen=True)
class Plants:
    kind: str  # "conifer", "palm", "broadleaf" or "bush".
    colour: Rgb
    height_m: float
    per_100_m: float  # Beside the road.
    per_hectare: float = 0.0  # Further off.


@dataclass(frozen=True)
class Look:
    asphalt: Surface
    lines: Marking
    grass: Surface
    dry_grass: Rgb
    dirt: Rgb
    rock: Surface
    plants: tuple[Plants, ...]
    sky: Sky
    sun: Sun
    wear: tuple[float, ...] = (1.0,)  # The asphalt's brightness, from the middle to the edge.
    road_px: int = 512  # Across the asphalt's texture, which is most of the work of building.
    kerb: Kerb | None = None
    stripes: tuple[Rgb, Rgb] | None = None
    cobbles: Rgb | None = None  # With these, a bridge is cobbled and has walls.
    walls: Rgb = (4, 4, 5)
    water: Rgb = (140, 165, 185)
    posts: tuple[Rgb, Rgb] = ((175, 180, 188), (200, 85, 90))
    later_lines: tuple[Marking, ...] = ()  # These and `lines` each mark a share of the lap.
