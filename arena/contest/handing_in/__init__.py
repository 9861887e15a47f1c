"""What teams hand in: taking it, checking it, and keeping each version."""
