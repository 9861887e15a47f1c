"""It has no play."""
