"""Laps of the practice track with no socket and no waiting."""

from autopilot.driving.pilot import Cruise, Pilot
from autopilot.evaluation.laps import drive_laps
from autopilot.worlds.practice.world import practice_world


def drive_in_process(policy, speed_mps, seed=0, look="lake", delay_s=0):
    world, cruise = practice_world(seed, look, delay_s=delay_s), Cruise(speed_mps)
    return drive_laps(world, Pilot(policy, cruise, world.clock), cruise)
