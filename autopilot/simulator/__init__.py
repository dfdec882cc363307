"""Driving without Unity: replay of real recordings, and the practice track."""
