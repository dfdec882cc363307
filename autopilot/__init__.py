"""Steering in, a moving car out."""

__version__ = "0.2.0"
