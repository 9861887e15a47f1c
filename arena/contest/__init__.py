"""A contest over weeks: teams, versions, a ladder, feedback, a final and marks."""
