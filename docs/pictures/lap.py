"""Draws lap.webp, of the shipped model on the jungle: python -m docs.pictures.lap"""

from pathlib import Path

from PIL import Image

import autopilot
from autopilot.driving.pilot import Cruise, Pilot
from autopilot.preprocessing.geometry.car import MPS_PER_MPH
from autopilot.reports.overlay import annotate
from autopilot.worlds.circuits.circuit import open_circuit
from autopilot.worlds.circuits.world import CircuitWorld
from autopilot.worlds.pace import Lockstep
from autopilot.worlds.rollout import rollout

FROM_M, TO_M, FRAMES_PER_S = 215, 310, 12
model, cruise = autopilot.load(), Cruise(25 * MPS_PER_MPH)
world = CircuitWorld(open_circuit("jungle"), cruise, Lockstep(FRAMES_PER_S), delay_s=0.07)
saliency, pictures = model.saliency(), []
for step in rollout(world, Pilot(model.policy, cruise, world.clock)):
    along_m, frame = step.truth.at_frame.place.along_m, step.telemetry.frame
    if along_m > TO_M:
        break
    if along_m > FROM_M:
        caption = f"{along_m:.0f} m    {step.telemetry.speed_mps / MPS_PER_MPH:.0f} mph"
        picture = annotate(frame, step.command.steering, caption, saliency(frame), scale=1.5)
        pictures.append(Image.fromarray(picture))
options = {"duration": 1000 // FRAMES_PER_S, "loop": 0, "quality": 45, "method": 6}
pictures[0].save(Path(__file__).with_suffix(".webp"), append_images=pictures[1:], **options)
