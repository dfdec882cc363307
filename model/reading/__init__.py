"""Reads Keras 1, 2 and 3 files, ours included, as data. Nothing in a file is ever run."""
