"""The commands. Each has a module with a `run`, imported only when it is the one asked for."""
