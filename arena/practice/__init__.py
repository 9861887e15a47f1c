"""A person plays a bot at the terminal."""
