"""What runs inside a bot's process: the standard library and the rules alone."""
