"""Everything that can be seen on a circuit."""

import numpy as np

from autopilot.worlds.circuits.plan import Plan
from autopilot.worlds.circuits.road import Road
from autopilot.worlds.circuits.scenery import props
from autopilot.worlds.circuits.scenery.looks import Look
from autopilot.worlds.circuits.scenery.mesh import Mesh
from autopilot.worlds.circuits.scenery.roadway import build_roadway
from autopilot.worlds.circuits.scenery.terrain import build_terrain


def build_scene(plan: Plan, road: Road, look: Look, rng: np.random.Generator) -> list[Mesh]:
    """What hides most comes first."""
    terrain = build_terrain(plan, road, look, rng)
    meshes = [
        *build_roadway(plan, road, look, terrain, rng),
        *terrain.meshes(),
        terrain.water(plan.water_m, look),
        *props.fence(plan, road, look),
        *(mesh for each in look.plants for mesh in props.plant(plan, road, each, terrain, rng)),
    ]
    return [mesh for mesh in meshes if len(mesh.triangles)]
