"""Telemetry in, a command out."""
