"""Network inputs in, steering out."""
