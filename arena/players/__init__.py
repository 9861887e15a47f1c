"""Whoever can take a seat in a match, behind one small interface."""
