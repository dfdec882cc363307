"""Steering in, a moving car out."""

__version__ = "0.1.0"
