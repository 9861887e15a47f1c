"""Searches a bot's parameters by playing, and tests what it finds against the defaults."""
