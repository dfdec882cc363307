"""Model files, read as data and written whole."""
