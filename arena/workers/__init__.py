"""Runs referees, on this machine's cores or on a cluster's."""
