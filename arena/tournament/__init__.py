"""Schedules matches, hands them to a pool of referees, and stores what comes back."""
