"""Finding, reading and writing recordings."""
