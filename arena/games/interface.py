"""What every rule set offers, and what it may offer too. A plug-in need not inherit from these."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from operator import add
from random import Random
from typing import Any, NamedTuple, Protocol, Self, TypeVar, runtime_checkable

from arena.errors import IllegalMove
from arena.text import one_line

MoveT = TypeVar("MoveT")
CHANCE = -1  # the player who throws the dice and deals the cards, in a game in one file


class State(Protocol):
    """An immutable position in one hand of a match."""

    @property
    def game(self) -> "Game":
        """The rule set."""

    @property
    def deal(self) -> str:
        """The deal's text."""

    @property
    def player(self) -> int:
        """Who moves, 0 or 1. Inside `play`, that is you."""

    @property
    def legal_moves(self) -> tuple[Any, ...]:
        """In a fixed order; empty when the hand is over."""

    @property
    def is_over(self) -> bool:
        """Whether this hand has ended."""

    @property
    def scores(self) -> tuple[int, ...]:
        """This hand's points so far, for players 0 and 1."""

    @property
    def hand_number(self) -> int:
        """1 or 2."""

    @property
    def earlier_scores(self) -> tuple[int, ...]:
        """Hand 1's scores; (0, 0) during hand 1."""

    @property
    def history(self) -> tuple[Any, ...]:
        """This hand's moves."""

    def apply(self, move: Any) -> Self:
        """The state after a move, given as itself or as its text."""

    def second_hand(self) -> Self:
        """From a finished hand 1, the start of hand 2."""


class Game(Protocol):
    """A rule set."""

    @property
    def name(self) -> str:
        """The name of its entry point in the group `arena.games`."""

    def random_deal(self, rng: Random) -> str:
        """A deal's text, which depends on `rng` alone."""

    def start(self, deal: str) -> State:
        """The start of hand 1. Raises ValueError, with the cause, for an impossible deal."""


def find_move(legal_moves: Sequence[MoveT], move: object) -> MoveT:
    """The legal move that `move` is or spells, in either case and with any spacing."""
    text = str(move)
    for legal in legal_moves:
        if str(legal) == text:
            return legal
    loose = "".join(text.split()).casefold()
    for legal in legal_moves:
        if "".join(str(legal).split()).casefold() == loose:
            return legal
    listed = ", ".join(map(str, legal_moves[:100])) + ", ..." * (len(legal_moves) > 100)
    way_out = f"the legal moves are {listed}" if legal_moves else "the hand is over"
    raise IllegalMove(f"'{one_line(text, 40)}' is not a legal move: {way_out}")


def carry_on(state: State) -> State:
    """The next hand's start if one has just ended; otherwise the state itself."""
    while state.is_over and state.hand_number < len(state.earlier_scores):
        state = state.second_hand()
    return state


def turns(start: State, moves: Iterable[object]) -> Iterator[tuple[State, State]]:
    """The state before and after each move of a match, across its hands."""
    after = start
    for move in moves:
        before = carry_on(after)
        after = before.apply(move)
        yield before, after


def play_through(start: State, moves: Iterable[object] | str) -> State:
    """The state after these moves, which may run on into later hands."""
    listed = moves.replace(",", " ").split() if isinstance(moves, str) else moves
    return [start, *(after for _, after in turns(start, listed))][-1]


def match_totals(state: State) -> tuple[Any, ...]:
    """Each player's points so far, over all the hands."""
    return tuple(map(add, state.earlier_scores, state.scores))


class Traits(NamedTuple):
    """What sort of game it is. Only a game in one file can differ from these."""

    seats: int = 2  # and as many hands
    chance: bool = False
    secrets: bool = False
    by_score: bool = False  # whether it asks to be ranked so

    @property
    def hands_apart(self) -> bool:
        """Whether one hand tells of the next, so that each needs processes of its own."""
        return self.chance or self.secrets


_USUAL = Traits()


def traits_of(game: Game) -> Traits:
    traits = getattr(game, "_traits", None)
    return traits if type(traits) is Traits else _USUAL


def is_in_one_file(game: Game) -> bool:
    """Whether it is a `FileGame`, whose module most processes never import."""
    return traits_of(game) is not _USUAL


def is_forced(state: State) -> bool:
    """Whether the referee makes this move: by chance, or in the opening."""
    return getattr(state, "is_forced", False) is True and not state.is_over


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
