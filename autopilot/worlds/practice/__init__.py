"""The practice track: a small built-in world, seen through the simulator's camera."""
