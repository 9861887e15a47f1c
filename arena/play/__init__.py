"""Has referees play matches, on this machine or a cluster, for a run, a tune or a ladder."""
