"""PLAY-OFF. Entry points and released pickles name these classes here."""

from arena.games.playoff.rules import (
    Playoff,
    PlayoffDifference,
    PlayoffMatch,
    PlayoffState,
    PlayoffSumOrDifference,
)

__all__ = ["Playoff", "PlayoffDifference", "PlayoffMatch", "PlayoffState", "PlayoffSumOrDifference"]
