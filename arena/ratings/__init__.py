"""Pure functions of match results."""
