"""Where a pilot can drive with no Unity."""
