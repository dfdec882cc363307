"""Builds the triangles and the textures of a circuit. Nothing is read from a file."""
