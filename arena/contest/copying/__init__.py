"""Finds source that entries share with one another, or with a house bot. Nothing is ever run."""
