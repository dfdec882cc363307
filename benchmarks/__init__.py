"""Measurements for docs/figures.md. Run them on a quiet machine: `python -m benchmarks.NAME`."""
