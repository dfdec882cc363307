"""Keras 1 and 2 files, which Keras 3 cannot read."""
