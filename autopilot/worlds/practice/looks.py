"""The practice track's colour schemes."""

from dataclasses import dataclass

Rgb = tuple[int, int, int]


@dataclass(frozen=True)
class Look:
    asphalt: Rgb
    edge_line: Rgb
    kerbs: tuple[Rgb, Rgb]  # On straights, and the stripes in bends.
    verges: tuple[Rgb, Rgb]
    hills: Rgb
    trees: Rgb
    sky: tuple[Rgb, Rgb]  # Overhead, and at the horizon.
    hill_height_px: int = 18
    centre_line: bool = False
    shadows_per_100_m: float = 3.0
    shade: float = 0.6


LOOKS = {
    "lake": Look(
        asphalt=(125, 122, 108),
        edge_line=(205, 180, 80),
        kerbs=((225, 220, 200), (205, 70, 65)),
        verges=((140, 140, 55), (175, 145, 95)),
        hills=(160, 160, 125),
        trees=(55, 70, 35),
        sky=((115, 150, 205), (200, 215, 230)),
    ),
    "forest": Look(
        asphalt=(140, 138, 138),
        edge_line=(225, 225, 225),
        kerbs=((105, 100, 85), (105, 100, 85)),
        verges=((85, 105, 50), (55, 72, 42)),
        hills=(60, 75, 60),
        trees=(28, 45, 28),
        sky=((85, 115, 165), (150, 170, 195)),
        hill_height_px=42,
        centre_line=True,
        shadows_per_100_m=7.0,
        shade=0.5,
    ),
    "desert": Look(
        asphalt=(88, 85, 86),
        edge_line=(230, 225, 215),
        kerbs=((170, 155, 130), (225, 220, 215)),
        verges=((205, 170, 115), (175, 130, 85)),
        hills=(175, 115, 80),
        trees=(95, 100, 60),
        sky=((90, 140, 215), (225, 220, 205)),
        hill_height_px=26,
        centre_line=True,
        shadows_per_100_m=1.0,
    ),
    "dusk": Look(
        asphalt=(58, 55, 64),
        edge_line=(150, 120, 55),
        kerbs=((120, 115, 110), (40, 40, 45)),
        verges=((85, 58, 28), (45, 38, 28)),
        hills=(45, 42, 52),
        trees=(50, 28, 16),
        sky=((45, 60, 115), (190, 130, 100)),
        hill_height_px=36,
        shadows_per_100_m=5.0,
    ),
}
