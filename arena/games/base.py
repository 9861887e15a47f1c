"""What the built-in games share."""

from collections.abc import Hashable
from typing import TYPE_CHECKING, Any, ClassVar, Generic, NamedTuple, Self, TypeVar

from arena.errors import UsageError
from arena.games.interface import Reason as Reason  # Arena 1.0's pickles look for it here

GameT = TypeVar("GameT", bound="BaseGame")
MoveT = TypeVar("MoveT")
NO_SCORE = (0, 0)


def rank(number: int) -> int:
    """The last digit, with 0 read as 10."""
    return number % 10 or 10


class BaseGame:
    """A rule set is its class: it holds no state, and all its instances are equal."""

    name: ClassVar[str]
    # Each rule set declares its own. Raise it if a deal, a legal move or a score changes.
    rules_version: ClassVar[int]
    # Hints for the solver: every position fits its budget; hand 1 can change how hand 2 starts.
    solvable: ClassVar[bool] = False
    carries_over: ClassVar[bool] = False

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self)

    def __hash__(self) -> int:
        return hash(self.name)

    def __reduce__(self) -> tuple[type[Self], tuple[()]]:
        return type(self), ()

    def __repr__(self) -> str:
        return f"arena.load_game({self.name!r})"


class HandStart(NamedTuple, Generic[GameT]):
    """What stays the same all through one hand."""

    game: GameT
    deal: str
    number: int
    earlier_scores: tuple[int, int]


class BaseState(Generic[GameT, MoveT]):
    """What a state in Python and its compiled twin share. Each keeps the position its own way."""

    __slots__ = ()
    _start: HandStart[GameT]

    if TYPE_CHECKING:

        @property
        def player(self) -> int: ...
        @property
        def scores(self) -> tuple[int, int]: ...
        @property
        def history(self) -> tuple[MoveT, ...]: ...
        @property
        def legal_moves(self) -> tuple[MoveT, ...]: ...
        @property
        def is_over(self) -> bool: ...
        def apply(self, move: object) -> Self: ...
        def position_key(self) -> Hashable: ...

    @property
    def game(self) -> GameT:
        """The rule set."""
        return self._start.game

    @property
    def deal(self) -> str:
        """The deal's text."""
        return self._start.deal

    @property
    def hand_number(self) -> int:
        """1 or 2."""
        return self._start.number

    @property
    def earlier_scores(self) -> tuple[int, int]:
        """Hand 1's scores; (0, 0) during hand 1."""
        return self._start.earlier_scores

    def _second_start(self) -> HandStart[GameT]:
        if not self.is_over or self._start.number != 1:
            raise UsageError("second_hand() needs a finished hand 1")
        return HandStart(self._start.game, self._start.deal, 2, self.scores)

    def _heading(self) -> str:
        status = "over" if self.is_over else f"player {self.player} to move"
        heading = f"{self.game.name}, hand {self.hand_number}, {status}"
        if self.hand_number == 2:
            heading += " (hand 1 ended {}-{})".format(*self.earlier_scores)
        return heading

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __repr__(self) -> str:
        moves = " ".join(map(str, self.history))
        return f"<{self._heading()}; deal {self.deal!r}, moves {moves!r}>"


class PythonState(BaseState[GameT, MoveT]):
    """Its slots are written once, by `apply`. Their names are those in every release's pickles."""

    __slots__ = ("_history", "_player", "_scores", "_start")
    _history: tuple[MoveT, ...]
    _player: int
    _scores: tuple[int, int]

    @property
    def player(self) -> int:
        """Who moves, 0 or 1. Inside `play`, that is you."""
        return self._player

    @property
    def scores(self) -> tuple[int, int]:
        """This hand's points so far, for players 0 and 1."""
        return self._scores

    @property
    def history(self) -> tuple[MoveT, ...]:
        """This hand's moves."""
        return self._history

    def __eq__(self, other: Any) -> bool:
        return (
            type(other) is type(self)
            and self.position_key() == other.position_key()
            and self._player == other._player
            and self._scores == other._scores
            and self._start == other._start
        )

    def __hash__(self) -> int:
        return hash((self.position_key(), self._scores, self._start.deal))
