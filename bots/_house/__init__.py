"""The house bots. They use Arena's public names alone, so any of them can start an entry."""
