"""What a stored Lambda computes, found without running it."""
