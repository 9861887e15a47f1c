"""What a rule set or its states may offer beyond the interface. Arena works without any of it."""

from collections.abc import Hashable
from typing import Any, NamedTuple, Protocol, runtime_checkable

from arena.games.interface import Game, State


class Reason(NamedTuple):
    """Why a move is legal: the places of the cards that allow it, and the sum in words."""

    places: tuple[int, ...]
    words: str


@runtime_checkable
class ListsDeals(Protocol):
    """A rule set with few enough deals to play them all."""

    def all_deals(self) -> list[str]: ...


@runtime_checkable
class ExplainsMoves(Protocol):
    """A state that can say why a move is legal."""

    def reason(self, move: Any) -> Reason: ...


def reason_for(state: State, move: object) -> Reason:
    """Empty for a state that cannot say."""
    return state.reason(move) if isinstance(state, ExplainsMoves) else Reason((), "")


def position_key(state: Any) -> Hashable:
    """Equal only where the mover has the same still to gain. Without a key, the state serves."""
    # Not a protocol: the solver calls this for every position, and isinstance would triple that.
    key: Hashable = state.position_key() if hasattr(state, "position_key") else state
    return key


def is_solvable(game: Game) -> bool:
    """Whether every position of the game is within the solver's reach."""
    return getattr(game, "solvable", False)


def carries_over(game: Game) -> bool:
    """Whether hand 1 can change how hand 2 starts, which is assumed unless the game denies it."""
    return getattr(game, "carries_over", True)


def has_endgames(state: State) -> bool:
    """Whether its rule set has a search of its own for the end of a hand."""
    knows = getattr(state.game, "_knows_endgame", None)
    return bool(knows and knows(state))
