"""COMBINATION. Entry points and released pickles name these classes here."""

from arena.games.combination.rules import (
    Combination,
    CombinationPiles,
    CombinationTurnover,
)
from arena.games.combination.state import CombinationState

__all__ = ["Combination", "CombinationPiles", "CombinationState", "CombinationTurnover"]
