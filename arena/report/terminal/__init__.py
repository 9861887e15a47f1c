"""Rankings, replays and positions in a terminal."""
