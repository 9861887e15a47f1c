"""Builds a bot in another language, confined, and says how to run it."""
