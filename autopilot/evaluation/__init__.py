"""How good a model or a recording is."""
