"""PLAY-OFF. Entry points and released pickles name these classes here."""

from arena.games.playoff.rules import (
    Playoff,
    PlayoffDifference,
    PlayoffMatch,
    PlayoffSumOrDifference,
)
from arena.games.playoff.state import PlayoffState

__all__ = ["Playoff", "PlayoffDifference", "PlayoffMatch", "PlayoffState", "PlayoffSumOrDifference"]
