"""A run from its request to its last match, and a tune, which ends in one."""
