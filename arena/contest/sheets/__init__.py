"""Reads the tables and times that an organiser supplies."""
