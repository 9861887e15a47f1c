"""The house bots. They use Arena's public names alone, so any of them can start an entry.

A released one never changes its play, so its PLAY_VERSION stays: a better bot gets a new name.
"""
