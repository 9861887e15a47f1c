"""A run's folder: its settings, its database and its logs."""
