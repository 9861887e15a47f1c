"""The ladder: its matches, its ratings and its standings."""
