"""A look of its own for each generated circuit."""

import colorsys
from dataclasses import replace

import numpy as np

from autopilot.worlds.circuits.scenery.cutouts import PLANT_KINDS
from autopilot.worlds.circuits.scenery.looks import Kerb, Line, Look, Plants, Rgb, Sky, Sun, Surface

Range = tuple[float, float]
_ANY_HUE, _EARTHY, _LEAFY, _BLUE = (0, 360), (15, 55), (45, 130), (200, 230)


def random_look(rng: np.random.Generator) -> Look:
    def colour(hue_deg: Range, saturation: Range, value: Range) -> Rgb:
        hue = rng.uniform(*hue_deg) / 360 % 1
        return colorsys.hsv_to_rgb(hue, rng.uniform(*saturation), rng.uniform(*value))

    def surface(hue_deg: Range, saturation: Range, value: Range, roughest: float) -> Surface:
        grain, patches = rng.uniform(0.02, (roughest, roughest / 2))
        return Surface(colour(hue_deg, saturation, value), grain, patches)

    def paint() -> Rgb:
        return colour((40, 55), (0.5, 0.8) if rng.random() < 0.35 else (0, 0.08), (190, 245))

    def plants(kind: str) -> Plants:
        height_m = rng.uniform(0.8, 2) if kind == "bush" else rng.uniform(6, 14)
        return Plants(
            kind, colour((25, 140), (0.3, 0.7), (50, 120)), height_m, *rng.uniform(1, (9, 25))
        )

    edge = Line(rng.uniform(0.8, 0.97), rng.uniform(0.08, 0.25), paint(), rng.choice((0, 0, 0, 6)))
    middle = Line(
        rng.choice((0, 0, 0.03)), rng.uniform(0.1, 0.2), paint(), rng.choice((0, 2, 3, 4))
    )
    kerb = Kerb(
        surface(_ANY_HUE, (0, 0.18), (110, 225), 0.08),
        rng.uniform(0.4, 1.6),
        rng.uniform(0.05, 0.4),
    )
    stripes = paint(), colour(_ANY_HUE, (0.5, 0.8), (50, 235))
    horizon = colour((20, 45) if rng.random() < 0.25 else _BLUE, (0.03, 0.35), (170, 245))
    light = colour((20, 50), (0, 0.18), (0.65, 1.1))
    shade = colour(_BLUE, (0.05, 0.4), (0.2 * light[0], 0.65 * light[0]))
    return Look(
        asphalt=replace(surface(_ANY_HUE, (0, 0.13), (60, 160), 0.2), sheen=rng.uniform(0, 0.4)),
        lines=tuple(line for line, chance in ((edge, 0.8), (middle, 0.6)) if rng.random() < chance),
        grass=surface((25, 130), (0.3, 0.65), (75, 190), 0.16),
        dry_grass=colour(_LEAFY if rng.random() < 0.5 else _EARTHY, (0.3, 0.6), (80, 195)),
        dirt=colour(_EARTHY, (0.3, 0.6), (90, 190)),
        rock=surface((10, 110), (0.05, 0.5), (70, 175), 0.28),
        plants=tuple(map(plants, rng.choice(list(PLANT_KINDS), 2, replace=False).tolist())),
        sky=Sky(colour(_BLUE, (0.1, 0.6), (120, 220)), horizon, horizon, rng.uniform(180, 700)),
        sun=Sun(
            rng.uniform(0, 360), rng.uniform(22, 72), shade, light, min(rng.uniform(0.4, 1.5), 1)
        ),
        wear=tuple(rng.normal(1, rng.uniform(0, 0.08), 7).tolist()),
        kerb=kerb if rng.random() < 0.5 else None,
        stripes=stripes if rng.random() < 0.4 else None,
        cobbles=colour((0, 50), (0.05, 0.3), (90, 180)) if rng.random() < 0.5 else None,
        walls=colour(_ANY_HUE, (0, 0.2), (5, 200)),
        water=colour((170, 220), (0.2, 0.5), (90, 200)),
        posts=(colour(_ANY_HUE, (0, 0.15), (70, 230)), stripes[1]),
    )
