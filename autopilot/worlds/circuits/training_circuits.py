"""The circuits that networks learn from: twistier and more varied than those a seed names.

No seed names one of them, so every circuit that can be lapped is new to a model.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from autopilot.worlds.circuits.circuit import LARGEST_SEED, Circuit
from autopilot.worlds.circuits.plan import Plan, Roadside, SideRoad, Spans
from autopilot.worlds.circuits.random_plan import Limits, plan_within
from autopilot.worlds.circuits.scenery.looks import Kerb, Line, Look, Rgb, Sun
from autopilot.worlds.circuits.scenery.random_look import random_look

_GENTLE_SHARE = 0.12
_MARKINGS = 4  # With few, a network takes a middle line for an edge line of the same colour.


def training_circuit(rng: np.random.Generator) -> Circuit:
    name = int(rng.integers(LARGEST_SEED + 1, 2**62))
    return Circuit(name, _plan(rng), _look(rng), "own")


def _plan(rng: np.random.Generator) -> Plan:
    limits = Limits(
        corners=int(rng.integers(13, 18)),
        width_m=rng.uniform(7.8, 11),
        radius_m=rng.uniform(7.5, 10),
        slope=rng.uniform(0.15, 0.36),
        ramp_m=rng.uniform(14, 26),
        banking=max(rng.uniform(-0.3, 0.2), 0),
        cliffs=min(rng.uniform(0.3, 1.2), 1),
        sweep=rng.uniform(0.7, 2),
    )
    if rng.random() < _GENTLE_SHARE:
        limits = replace(Limits.of(int(rng.integers(4))), width_m=limits.width_m)
    plan = plan_within(limits, rng, gap_m=3)

    def stretches() -> Spans:
        starts_m = rng.uniform(0, plan.length_m, rng.integers(3))
        return [[start_m, start_m + rng.uniform(30, 100)] for start_m in starts_m]

    def side_road() -> SideRoad:
        start_m, gap_m = rng.uniform(0, plan.length_m - 130), max(rng.normal(0.1, 0.8), 0)
        return SideRoad([start_m, start_m + rng.uniform(60, 130)], int(rng.choice((-1, 1))), gap_m)

    side_roads = tuple(side_road() for _ in range(rng.integers(1, 3)))

    def hemmed_in(side: Roadside, sign: int) -> Roadside:
        """Walls close to the road throw the long shadows that look like its edge."""
        rise_m = max(rng.uniform(-3, 8), 0)
        fenced = [each.span_m for each in side_roads if each.side == sign and rng.random() < 0.7]
        return replace(
            side,
            near_ground_m=[[at, up + rise_m * (up > -2)] for at, up in side.near_ground_m],
            far_ground_m=[[at, up + 2 * rise_m] for at, up in side.far_ground_m],
            posts=side.posts + stretches(),
            barriers=side.barriers + stretches() + fenced,
        )

    left, right = hemmed_in(plan.left, -1), hemmed_in(plan.right, 1)
    return replace(plan, left=left, right=right, side_roads=side_roads)


def _look(rng: np.random.Generator) -> Look:
    look = random_look(rng)
    asphalt = replace(look.asphalt, colour=_scaled(look.asphalt.colour, rng.uniform(0.9, 1.5)))

    kerb = look.kerb and _kerb_or_wall(look.kerb, rng)

    def faded(line: Line) -> Line:
        fresh = min(rng.uniform(0.3, 1.3), 1)
        colour = np.add(asphalt.colour, fresh * np.subtract(line.colour, asphalt.colour))
        at = rng.uniform(0.72 if kerb else 0.85, 0.99) if line.at > 0.5 else line.at
        return replace(line, colour=_scaled(colour, 1), at=at)

    rock = _scaled(look.rock.colour, rng.uniform(0.3, 1))
    haze_m = rng.uniform(12, 80) if rng.random() < 0.1 else look.sky.haze_m
    return replace(
        look,
        asphalt=asphalt,
        lines=tuple(map(faded, look.lines)),
        later_lines=tuple(tuple(map(faded, random_look(rng).lines)) for _ in range(_MARKINGS - 1)),
        rock=replace(look.rock, colour=rock, grain=rng.uniform(0.1, 0.45)),
        grass=replace(look.grass, grain=rng.uniform(0.05, 0.35)),
        sky=replace(look.sky, haze_m=haze_m),
        sun=_harsh(look.sun, rng),
        wear=tuple(rng.normal(1, rng.uniform(0, 0.12), rng.integers(5, 40)).tolist()),
        road_px=256,
        kerb=kerb,
    )


def _harsh(sun: Sun, rng: np.random.Generator) -> Sun:
    shade = _scaled(sun.shade, rng.uniform(0.15, 0.6) * sun.light[1] / sun.shade[1])
    return replace(sun, elevation_deg=rng.uniform(30, 75), shade=shade, shadows=1.0)


def _kerb_or_wall(kerb: Kerb, rng: np.random.Generator) -> Kerb | None:
    if rng.random() < 0.3:
        stone = replace(
            kerb.surface, colour=_scaled(kerb.surface.colour, rng.uniform(0.3, 1)), grain=0.4
        )
        return Kerb(stone, width_m=rng.uniform(0.2, 0.6), rise_m=rng.uniform(0.4, 1))
    return kerb if rng.random() < 0.6 else None


def _scaled(colour: ArrayLike, gain: float) -> Rgb:
    red, green, blue = np.minimum(np.multiply(colour, gain), 250).tolist()
    return red, green, blue
