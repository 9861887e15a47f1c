"""A position in PLAY-OFF, and its moves.

A hand is a bit mask: bit n for the card n, and bit 0 for an unspent privilege. The row's last
three cards, its tail, are one number in base 11, which indexes tables of what may follow.
"""

from functools import lru_cache
from typing import TYPE_CHECKING, Any, Final, Literal

from arena.errors import UsageError
from arena.games.base import NO_SCORE, BaseState, HandStart, PythonState
from arena.games.interface import Reason, find_move
from arena.text import one_line

if TYPE_CHECKING:
    from arena.games.playoff.rules import Playoff

PlayoffMove = int | Literal["stop"]
STOP: Final = "stop"
VALUES = range(1, 11)
_PRIVILEGE = 1
ALL_CARDS = 0b11111111110
_VALUE_OF = {str(value): value for value in VALUES}


def _moves_by_mask() -> list[tuple[PlayoffMove, ...]]:
    """In a mask of legal moves, bit 0 stands for `stop`."""
    cards: list[tuple[PlayoffMove, ...]] = [()]
    for value in VALUES:
        cards += [(*lower, value) for lower in cards]
    return [moves for held in cards for moves in (held, (*held, STOP))]


MOVES = _moves_by_mask()


@lru_cache(maxsize=2048)
def read_deal(deal: str) -> tuple[str, int]:
    """The deal's tidy text, and its tail."""
    words = deal.split()
    if len(words) != 3:
        raise UsageError(f"a PLAY-OFF deal is three cards, such as '3 7 2', not {len(words)}")
    for word in words:
        if word not in _VALUE_OF:
            raise UsageError(f"'{one_line(word, 20)}' is not a card: cards run from 1 to 10")
    a, b, c = (_VALUE_OF[word] for word in words)
    if a == b == c:
        raise UsageError(f"the starter comes from two suits, so {a} cannot come up three times")
    return " ".join(words), a * 121 + b * 11 + c


def opening(start: HandStart["Playoff"], opener: int, other: int) -> "PlayoffState":
    state = _new(PlayoffState)
    state._start = start
    state._history = ()
    state._player = start.number - 1
    state._scores = NO_SCORE
    state._tail = read_deal(start.deal)[1]
    state._mine, state._theirs = opener, other
    state._alone = False
    ordinary, privileged = start.game._plays[state._tail]
    state._legal = MOVES[ordinary | privileged if opener & _PRIVILEGE else ordinary]
    return state


class SharedViews(BaseState["Playoff", PlayoffMove]):
    """What has no need of speed, so that the compiled twin inherits it too."""

    __slots__ = ()

    if TYPE_CHECKING:

        @property
        def hands(self) -> tuple[tuple[int, ...], tuple[int, ...]]: ...
        @property
        def privileges(self) -> tuple[bool, bool]: ...

    @property
    def row(self) -> tuple[int, ...]:
        """The starter and every card since."""
        return (*map(int, self.deal.split()), *(move for move in self.history if move != STOP))

    def reason(self, move: object) -> Reason:
        """Why a move is legal, with places counted along `row`."""
        card, row = find_move(self.legal_moves, move), self.row
        ways = [(play, "") for play in self.game.ordinary_plays(*row[-3:])]
        ways += [(play, ", by privilege") for play in self.game.privileged_plays(*row[-2:])]
        for (value, used, words), note in ways:
            if value == card:
                return Reason(tuple(range(len(row) - used, len(row))), words + note)
        return Reason((), "keeps the privilege and plays no more")

    def __str__(self) -> str:
        row = [str(card) for card in self.row]
        lines = [self._heading(), f"row       {' '.join(row[:3])} | {' '.join(row[3:])}".rstrip()]
        for player, hand in enumerate(self.hands):
            notes = " + privilege" if self.privileges[player] else ""
            notes += f"   {self.scores[player]} points" if self.is_over else ""
            lines.append(f"player {player}  {' '.join(map(str, hand)) or '-'}{notes}")
        return "\n".join(lines)


class PlayoffState(SharedViews, PythonState["Playoff", PlayoffMove]):
    """A position in PLAY-OFF. A move is a plain `int`, or "stop"."""

    __module__ = "arena.games.playoff"  # where pickles find it, or its twin
    __slots__ = ("_alone", "_legal", "_mine", "_tail", "_theirs")
    _tail: int
    _mine: int  # the mover's hand; once the hand is over, the winner's
    _theirs: int
    _alone: bool  # the other player has lost, and the mover goes on alone
    _legal: tuple[PlayoffMove, ...]

    @property
    def legal_moves(self) -> tuple[PlayoffMove, ...]:
        """Cards in rising order, then "stop" where it is legal. Empty when the hand is over."""
        return self._legal

    @property
    def is_over(self) -> bool:
        """Whether this hand has ended."""
        return not self._legal

    @property
    def hands(self) -> tuple[tuple[int, ...], tuple[int, ...]]:
        """Each player's cards, in rising order."""
        first, second = self._masks()
        return MOVES[first & ALL_CARDS], MOVES[second & ALL_CARDS]  # type: ignore[return-value]

    @property
    def privileges(self) -> tuple[bool, bool]:
        """Whether each player has a privilege left."""
        first, second = self._masks()
        return bool(first & _PRIVILEGE), bool(second & _PRIVILEGE)

    def apply(self, move: object) -> "PlayoffState":
        """The state after a move, given as itself or as its text."""
        # No calls on the usual path: searches spend their time here.
        card: Any = move
        if type(card) is not int or card not in self._legal:
            card = find_move(self._legal, move)
            if card == STOP:
                return self._stopped()
        start, mine, theirs = self._start, self._mine, self._theirs
        plays, bit = start.game._plays, 1 << card
        mine ^= bit | _PRIVILEGE if mine & _PRIVILEGE and bit & plays[self._tail][1] else bit
        state = _new(PlayoffState)
        state._start = start
        state._history = self._history + (card,)  # noqa: RUF005 (faster than unpacking)
        state._tail = tail = self._tail % 121 * 11 + card
        if not self._alone:
            legal, privileged = plays[tail]
            legal &= theirs
            if theirs & _PRIVILEGE and theirs & privileged:
                legal = (legal or 1) | theirs & privileged
            if legal:
                state._player, state._mine, state._theirs = 1 - self._player, theirs, mine
                state._scores, state._alone, state._legal = NO_SCORE, False, MOVES[legal]
                return state
        return state._go_on_alone(self._player, mine, theirs, *plays[tail])

    def _stopped(self) -> "PlayoffState":
        """The mover declines the privilege, which ends the hand or hands it to the other."""
        state = _new(PlayoffState)
        state._start, state._history, state._tail = self._start, (*self._history, STOP), self._tail
        if self._alone:
            return state._go_on_alone(self._player, self._mine, self._theirs, 0, 0)
        plays = self._start.game._plays[self._tail]
        return state._go_on_alone(1 - self._player, self._theirs, self._mine, *plays)

    def _go_on_alone(
        self, winner: int, mine: int, theirs: int, ordinary: int, privileged: int
    ) -> "PlayoffState":
        """Finish a new state in which the other player has lost."""
        legal = mine & ordinary
        if mine & _PRIVILEGE and mine & privileged:
            legal = (legal or 1) | mine & privileged
        self._player, self._mine, self._theirs = winner, mine, theirs
        self._scores, self._alone, self._legal = NO_SCORE, True, MOVES[legal]
        if not legal:
            points = (10 - (mine >> 1).bit_count()) * (10 - (theirs >> 1).bit_count())
            self._scores = (0, points) if winner else (points, 0)
        return self

    def second_hand(self) -> "PlayoffState":
        """From a finished hand 1, the start of hand 2."""
        start = self._second_start()
        game = start.game
        first, second = self.privileges if game.carries_over else (game.has_privilege,) * 2
        return opening(start, ALL_CARDS | second, ALL_CARDS | first)

    def position_key(self) -> int:
        key = self._tail << 23 | self._mine << 12 | self._theirs << 1 | self._alone
        return key if self._legal else -key

    def _masks(self) -> tuple[int, int]:
        return (self._theirs, self._mine) if self._player else (self._mine, self._theirs)


_new = object.__new__
