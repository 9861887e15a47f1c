"""What a run's stored matches show, worked out once for every format of report."""
