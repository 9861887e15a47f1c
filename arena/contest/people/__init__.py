"""Who takes part: teams, their members, their names and their links."""
