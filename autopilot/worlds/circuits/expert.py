"""The built-in driver, which is told where the road is."""

from dataclasses import replace

from autopilot.driving.pilot import Command, Telemetry
from autopilot.driving.speed_control import SpeedController
from autopilot.worlds.circuits.world import CircuitWorld


class Expert:
    """It follows the truth's command, with the pilot's guards against a latched brake."""

    def __init__(self, world: CircuitWorld) -> None:
        self._world, self._speed_controller = world, SpeedController()

    def drive(self, telemetry: Telemetry) -> Command:
        advice, now_s = self._world.truth().expert, self._world.clock()
        throttle = self._speed_controller.throttle(
            telemetry.speed_mps or 0, advice.target_mps, now_s
        )
        return replace(advice, throttle=throttle)
