"""Recordings in, network inputs out. Nothing here imports TensorFlow."""
