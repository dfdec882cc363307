"""Turning recorded rows into labelled, augmented training batches."""
