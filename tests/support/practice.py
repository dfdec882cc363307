"""Laps of the practice track with no socket and no waiting."""

from autopilot.driving.pilot import Cruise, Pilot, Telemetry
from autopilot.preprocessing.frames import decode_frame


def drive_in_process(world, driver, laps=1, rate_hz=15):
    pilot = Pilot(driver, Cruise(world.target_mps), clock=lambda: world.time_s)
    now_s = 0.0
    while not world.is_over(laps):
        car = world.vehicle
        frame = decode_frame(world.jpeg())
        command = pilot.drive(
            Telemetry(frame, abs(car.velocity_mps), car.steering, max(car.throttle, 0))
        )
        world.command(command.steering, command.throttle)
        now_s += 1 / rate_hz
        world.advance_to(now_s)
    return world.result()
