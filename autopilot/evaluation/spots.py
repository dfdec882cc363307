"""A spot on a circuit, in the words that a driver would use."""

import numpy as np

from autopilot.worlds.circuits.circuit import Circuit
from autopilot.worlds.circuits.plan import within
from autopilot.worlds.circuits.road import Road

_APPROACH_M = np.arange(-12, 1.0)  # A car leaves the road some way after what misled it.
_STRAIGHT_PER_M, _TIGHT_PER_M = 1 / 150, 1 / 14
_HILLY_PER_M, _STEEP = 1 / 60, 0.12
_SHADED_SHARE = 0.25


def describe_spot(circuit: Circuit, along_m: float, offset_m: float) -> str:
    """Such as "in a shaded right bend, over a crest"."""
    road, plan = circuit.road, circuit.plan
    rows = road.rows(along_m + _APPROACH_M)
    ground_m = np.concatenate(
        [road.beside(share * road.half_width_m)[rows] for share in (-0.6, 0, 0.6)]
    )
    shaded = "shaded " if circuit.renderer.is_shaded(ground_m).mean() > _SHADED_SHARE else ""
    in_plan_m = np.mod(-along_m if circuit.reverse else along_m, road.length_m)
    roadside = plan.right if (offset_m > 0) != circuit.reverse else plan.left
    if within(plan.bridges, in_plan_m):
        return f"on the {shaded}bridge"
    curvature_per_m = road.curvature_per_m[rows].mean()
    if abs(curvature_per_m) < _STRAIGHT_PER_M:
        shape = f"on a {shaded}straight"
    else:
        tight = "tight " * int(abs(curvature_per_m) > _TIGHT_PER_M)
        shape = f"in a {shaded}{tight}{'right' if curvature_per_m > 0 else 'left'} bend"
    edge = ", where the edge is only dirt" if within(roadside.bare, in_plan_m) else ""
    return shape + _hill(road, along_m) + edge


def _hill(road: Road, along_m: float) -> str:
    rows = road.rows(along_m + _APPROACH_M)
    crest_per_m, slope = road.crest_per_m[rows].mean(), road.slope[rows].mean()
    if abs(crest_per_m) > _HILLY_PER_M:
        return ", over a crest" if crest_per_m > 0 else ", in a dip"
    if abs(slope) > _STEEP:
        return ", uphill" if slope > 0 else ", downhill"
    return ""
