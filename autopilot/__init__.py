"""Steering in, a moving car out."""

from autopilot.checkout import mount_top_folders

__version__ = "0.2.0"

mount_top_folders()
