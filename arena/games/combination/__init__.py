"""COMBINATION. Entry points and released pickles name these classes here."""

from arena.games.combination.rules import (
    Combination,
    CombinationPiles,
    CombinationState,
    CombinationTurnover,
)

__all__ = ["Combination", "CombinationPiles", "CombinationState", "CombinationTurnover"]
