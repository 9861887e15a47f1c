"""Pickles from Arena 1.0 look for COMBINATION's cards and moves here."""

from arena.games.combination.cards import Card, Move, _named

__all__ = ["Card", "Move", "_named"]
