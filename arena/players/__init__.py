"""Finds bots, and starts, confines, talks to and stops their processes."""
