"""The built-in driver, which is told where the road is."""

from autopilot.driving.pilot import Command, Telemetry
from autopilot.driving.speed_control import SpeedController
from autopilot.preprocessing.geometry.car import SIMULATOR_CAR
from autopilot.preprocessing.geometry.path import rotate
from autopilot.worlds.practice.world import PracticeWorld

_AIM_M = 5.0


class Expert:
    def __init__(self, world: PracticeWorld, speed_mps: float) -> None:
        self._world, self._speed_mps = world, speed_mps
        self._speed_controller = SpeedController()

    def drive(self, telemetry: Telemetry) -> Command:
        world, pose = self._world, self._world.vehicle.pose
        east_m, north_m = world.circuit.points_m[world.circuit.index(world.along_m + _AIM_M)]
        aim = rotate(east_m - pose.east_m, north_m - pose.north_m, -pose.yaw_rad)
        throttle = self._speed_controller.throttle(
            telemetry.speed_mps or 0.0, self._speed_mps, world.clock()
        )
        return Command(float(SIMULATOR_CAR.steering_toward(*aim)), throttle, self._speed_mps)
