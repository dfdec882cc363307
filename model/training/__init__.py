"""Fits a network to batches."""
