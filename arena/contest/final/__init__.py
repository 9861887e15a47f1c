"""A final: its plan, its play and its record."""
