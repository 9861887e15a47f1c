"""A game in one file, as a rule set like any other.

Its author writes one hand, as a `Position`. `FileGame` and `Turn` make a match of that: they turn
the seats, play the opening and draw the luck. No other module knows how that is done.
"""

import contextlib
import signal
import sys
import threading
import traceback
from bisect import bisect
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from functools import reduce
from hashlib import blake2b
from itertools import accumulate
from math import isclose, isfinite
from random import Random
from types import FrameType, ModuleType
from typing import Any, TypeVar

from arena.errors import ArenaError, GameError, UsageError
from arena.games.interface import CHANCE, Traits, find_move
from arena.text import one_line, printable

LONGEST_HAND = 10_000  # moves
MOST_SEATS, LONGEST_OPENING = 8, 100
NO_OPENING = "start"  # the one deal of a game with no luck and no opening
NEXT_HAND = " | "  # between the parts of a deal that gives each hand luck of its own
_LONGEST_NAME = 80  # of a move
_LONGEST_CALL = 5  # seconds of CPU time, and then as many again
T = TypeVar("T")


class Position:
    """One moment of one hand. A game's file subclasses it, and its `start` returns the first."""

    __slots__ = ()

    @property
    def is_over(self) -> bool:
        """Whether the hand has ended."""
        return not self.legal_moves  # type: ignore[attr-defined]


class FileGame:
    """`source` is its module's text, if any, and `options` go to its `start`, all but `opening`."""

    def __init__(
        self, name: str, module: ModuleType, source: str, options: Mapping[str, object]
    ) -> None:
        self.name, self.module, self.source, self.__doc__ = name, module, source, module.__doc__
        self._options = {key: value for key, value in options.items() if key != "opening"}
        first = self.first_position()
        if first is None:
            raise self.fault("start must return a position, and returned None")
        scores = self.asking(lambda: first.scores)
        if callable(scores):
            raise self.fault("scores must be a tuple, not a method. Put @property above it")
        seats = self.asking(lambda: len(scores))
        # Looking for it in play could miss a rare draw.
        chance = bool(getattr(module, "HAS_CHANCE", "CHANCE" in source))
        secrets = hasattr(first, "view")
        rank_by = getattr(module, "RANK_BY", "wins")
        self._traits = Traits(seats, chance, secrets, rank_by == "score")
        usual = getattr(module, "OPENING", 0 if chance or secrets else 2)
        self.opening: Any = options.get("opening", usual)
        if not 2 <= seats <= MOST_SEATS:
            raise self.fault(f"scores must have a number for each of 2 to {MOST_SEATS} seats")
        if rank_by not in ("wins", "score"):
            raise self.fault('RANK_BY must be "wins" or "score"')
        if type(self.opening) is not int or not 0 <= self.opening <= LONGEST_OPENING:
            raise UsageError(f"An opening is a whole number of moves from 0 to {LONGEST_OPENING}.")

    def first_position(self) -> Any:
        """Made anew for each hand, so that a game that changes one in place spoils no other."""
        return self.asking(lambda: self.module.start(**self._options))

    def random_deal(self, rng: Random) -> str:
        """The opening's moves; or where there is more to fix, what all of the luck follows from."""
        if self._traits.hands_apart:
            return f"{rng.getrandbits(128):032x}"
        turn = self.lone_hand()
        for _ in range(self.opening):
            after = [turn.apply(move) for move in turn.legal_moves]
            if not (unfinished := [each for each in after if not each.is_over]):
                break
            turn = rng.choice(unfinished)
        return " ".join(map(str, turn.history)) or NO_OPENING

    def start(self, deal: str) -> "Turn":
        """The start of hand 1. Raises ValueError, with the cause, for an impossible deal."""
        if not (deal and deal.isprintable()):
            raise UsageError("a deal is one line of text")
        opening = (None,) * self.opening if self._traits.hands_apart else self._moves_in(deal)
        return Turn(_Hand(self, deal, 1, (0,) * self._traits.seats, opening), self.first_position())

    def lone_hand(self) -> "Turn":
        """A hand with no deal, no opening and none to follow, for whoever may know no more."""
        seats = self._traits.seats
        return Turn(_Hand(self, "", seats, (0,) * seats, ()), self.first_position())

    def after(self, *parts: str | Iterable[object]) -> "Turn":
        """Hand 1 after these moves, chance's too. Each part is a list, or text like a deal."""
        texts = [part if isinstance(part, str) else " ".join(map(str, part)) for part in parts]
        whole = " ".join(text.strip() for text in texts if text.strip() not in ("", NO_OPENING))
        return reduce(Turn.apply, self._moves_in(whole or NO_OPENING), self.start(NO_OPENING))

    def asking(self, question: Callable[[], T]) -> T:
        """Runs the game's own code, whose failure is nobody's forfeit."""
        try:
            return question()
        except (Exception, SystemExit) as error:
            raise failure(self.name, error) from None

    def fault(self, problem: str) -> GameError:
        return GameError(f"The game {self.name} breaks a rule: {problem}.")

    def _moves_in(self, deal: str) -> tuple[Any, ...]:
        turn, rest = self.lone_hand(), "" if deal == NO_OPENING else f"{deal.strip()} "
        while rest:  # a move's own text may have a space in it
            fitting = [each for each in map(str, turn.legal_moves) if rest.startswith(f"{each} ")]
            text = max(fitting, key=len, default=rest.partition(" ")[0])
            turn, rest = turn.apply(text), rest[len(text) :].lstrip()
        return turn.history

    def __reduce__(self) -> tuple[object, ...]:
        from arena.games.registry import load_game

        return load_game, (self.name,)

    def __repr__(self) -> str:
        return f"arena.load_game({self.name!r})"


class _Hand:
    """What stays the same all through one hand. An opening's move is None if luck chooses it."""

    def __init__(
        self,
        game: FileGame,
        deal: str,
        number: int,
        earlier: tuple[Any, ...],
        opening: tuple[Any, ...],
    ) -> None:
        self.game, self.deal, self.number, self.earlier = game, deal, number, earlier
        self.opening, seats = opening, len(earlier)
        self.luck = deal.split(NEXT_HAND)[:number][-1]
        self.players = {seat: (seat + number - 1) % seats for seat in range(seats)}
        if game._traits.chance:
            self.players[CHANCE] = CHANCE


class Turn:
    """A `State` around the author's `position`. No bot is given one, since it knows the deal.

    The position speaks of seats. This speaks of players, by their places in the match.
    """

    __slots__ = ("_chosen", "_draws", "_hand", "history", "legal_moves", "player", "position")

    def __init__(
        self,
        hand: _Hand,
        position: Any,
        history: tuple[Any, ...] = (),
        chosen: int = 0,
        draws: int = 0,
    ) -> None:
        self._hand, self.position, self.history = hand, position, history
        self._chosen, self._draws = chosen, draws  # moves so far: the seats', and those by luck
        try:
            self.legal_moves: tuple[Any, ...] = tuple(position.legal_moves)
            player = hand.players.get(position.player) if self.legal_moves else 0
        except (Exception, SystemExit) as error:
            raise failure(hand.game.name, error) from None
        if player is None:
            raise hand.game.fault(
                f"player is {one_line(repr(position.player), 40)}, where it must be a seat from 0 "
                f"to {len(hand.earlier) - 1}, or arena.CHANCE"
            )
        self.player: int = player

    @property
    def game(self) -> FileGame:
        return self._hand.game

    @property
    def deal(self) -> str:
        return self._hand.deal

    @property
    def hand_number(self) -> int:
        return self._hand.number

    @property
    def earlier_scores(self) -> tuple[Any, ...]:
        """Each player's total over the hands before this one."""
        return self._hand.earlier

    @property
    def is_over(self) -> bool:
        return not self.legal_moves

    @property
    def scores(self) -> tuple[Any, ...]:
        by_seat = self.scores_by_seat
        return tuple([by_seat[self.seat_of(player)] for player in range(len(by_seat))])

    @property
    def scores_by_seat(self) -> tuple[Any, ...]:
        scores = self.game.asking(lambda: tuple([_number(each) for each in self.position.scores]))
        if len(scores) != len(self._hand.earlier) or not all(map(isfinite, scores)):
            raise self.game.fault("scores must always have one finite number for each seat")
        return scores

    @property
    def closing_scores(self) -> tuple[Any, ...]:
        """By seat. Those of a hand that a forfeit has cut short may be a secret."""
        is_secret = self.game._traits.secrets and not self.is_over
        return (0,) * len(self.earlier_scores) if is_secret else self.scores_by_seat

    @property
    def is_forced(self) -> bool:
        """Whether the referee makes this move: by chance, or in the opening."""
        return self.player == CHANCE or self._chosen < len(self._hand.opening)

    def seat_of(self, player: int) -> int:
        return (player - self._hand.number + 1) % len(self._hand.earlier)

    def name_of(self, move: object) -> str:
        """What people call a legal move."""
        if not hasattr(self.position, "move_name"):
            return str(move)
        name = self.game.asking(lambda: str(self.position.move_name(move)))
        return one_line(name, _LONGEST_NAME) or str(move)

    def forced_move(self) -> Any:
        """The k-th draw of every hand uses the same random number."""
        legal, chances = self.legal_moves, None
        if self.player == CHANCE:
            chances = self.chances()
        elif (move := self._hand.opening[self._chosen]) is not None:
            return move
        digest = blake2b(f"{self._draws} {self._hand.luck}".encode(), digest_size=8).digest()
        luck = (int.from_bytes(digest) >> 11) / 2**53
        if chances is None:
            return legal[int(luck * len(legal))]
        ends = list(accumulate(chances))
        return legal[bisect(ends, luck * ends[-1])]

    def chances(self) -> tuple[float, ...] | None:
        """Of each legal move, when it is chance's turn. None if they are equal."""
        if not hasattr(type(self.position), "chances") and not hasattr(self.position, "chances"):
            return None
        stated = self.game.asking(lambda: self.position.chances)
        if stated is None:
            return None
        chances = self.game.asking(lambda: tuple(map(float, stated)))
        if not (
            len(chances) == len(self.legal_moves)
            and min(chances) >= 0
            and isclose(sum(chances), 1, abs_tol=1e-6)
        ):
            raise self.game.fault("chances must have a number for each legal move, adding up to 1")
        return chances

    def apply(self, move: Any) -> "Turn":
        """The state after a move, given as itself or as its text."""
        legal, hand = self.legal_moves, self._hand
        move = legal[legal.index(move)] if move in legal else find_move(legal, move)
        if len(self.history) == LONGEST_HAND:
            raise hand.game.fault(
                f"a hand ran past {LONGEST_HAND:,} moves. It must end, whatever the players do"
            )
        try:
            position = self.position.apply(move)
        except (Exception, SystemExit) as error:
            raise failure(hand.game.name, error) from None
        history = self.history + (move,)  # noqa: RUF005 (faster than unpacking)
        chosen = self._chosen + (self.player != CHANCE)
        return Turn(hand, position, history, chosen, self._draws + self.is_forced)

    def second_hand(self) -> "Turn":
        """From a finished hand, the start of the next, whichever that is."""
        hand = self._hand
        if self.legal_moves or hand.number == len(hand.earlier):
            raise UsageError("second_hand() needs a finished hand that is not the last")
        totals = tuple([a + b for a, b in zip(hand.earlier, self.scores, strict=True)])
        following = _Hand(hand.game, hand.deal, hand.number + 1, totals, hand.opening)
        return Turn(following, hand.game.first_position())

    def position_key(self) -> Hashable:
        return self.history

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Turn) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def _identity(self) -> tuple[object, ...]:
        return self.game.name, self.deal, self.hand_number, self.earlier_scores, self.history

    def __str__(self) -> str:
        return self.game.asking(lambda: str(self.position))


def _number(score: Any) -> Any:
    """A plain one, and whole if it can be, whatever library it came from."""
    if isinstance(score, str | bytes):
        raise TypeError("scores must be numbers, and not text")
    return int(score) if hasattr(score, "__index__") else float(score)


def run_source(source: str, file: str, module: ModuleType) -> None:
    with endless_calls_interrupted():
        try:
            exec(compile(source, file, "exec", dont_inherit=True), vars(module))
        except (Exception, SystemExit) as error:
            raise failure(file, error) from None


def failure(name: str, error: BaseException) -> GameError:
    """With the game's own traceback, and none of Arena's."""
    if isinstance(error, GameError):
        return error
    if type(error) is ArenaError:  # raised on purpose, as at a bad option
        return GameError(f"The game {name} refuses: {one_line(str(error), 300).rstrip('.')}.")
    ours = __file__.rpartition("games")[0]
    frames = traceback.extract_tb(error.__traceback__)
    own = [
        each for each in frames if not each.filename.startswith(ours) or "shipped" in each.filename
    ]
    lines = [*traceback.format_list(own[-20:]), *traceback.format_exception_only(error)]
    cause = one_line(f"{type(error).__name__}: {error}")
    return GameError(f"The game {name} failed: {cause}.", printable("".join(lines), "\n"))


def interrupt_endless_calls() -> None:
    """From now on, a call into a game that is still going after some seconds raises an error."""
    if not hasattr(signal, "setitimer"):  # Windows
        return
    seen: FrameType | None = None

    def look(number: int, frame: FrameType | None) -> None:
        nonlocal seen
        while frame and frame.f_code.co_filename != __file__:
            frame = frame.f_back
        was, seen = seen, frame
        if frame and frame is was:
            raise TimeoutError(f"this call had not returned after {_LONGEST_CALL} s")

    signal.signal(signal.SIGVTALRM, look)
    signal.setitimer(signal.ITIMER_VIRTUAL, _LONGEST_CALL, _LONGEST_CALL)


@contextlib.contextmanager
def endless_calls_interrupted() -> Iterator[None]:
    """Only the main thread can be, and not on Windows."""
    with contextlib.ExitStack() as undo:
        if sys.platform != "win32" and threading.current_thread() is threading.main_thread():
            undo.callback(signal.signal, signal.SIGVTALRM, signal.getsignal(signal.SIGVTALRM))
            timer = signal.getitimer(signal.ITIMER_VIRTUAL)
            undo.callback(signal.setitimer, signal.ITIMER_VIRTUAL, *timer)
            interrupt_endless_calls()
        yield
