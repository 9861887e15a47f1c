"""An author's tools: start a bot, check it, enter it, and ask it why."""
