"""Finds bots in what people hand in, identifies them, and copies them into a run."""
