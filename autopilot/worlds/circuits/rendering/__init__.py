"""Draws a scene on the processor, with no display and no system library."""
