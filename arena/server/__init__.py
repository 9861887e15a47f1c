"""`arena serve`: a contest's own site. It needs the extra `[server]`."""
