"""A confined process: starting it, timing it, watching its limits and ending it."""
