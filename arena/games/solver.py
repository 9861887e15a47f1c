"""Exact values by alpha-beta search with a transposition table."""

import contextlib
from collections.abc import Hashable
from math import inf
from time import process_time
from typing import Any, cast

from arena import compiled
from arena.errors import TooLargeToSolve, UsageError
from arena.games.interface import (
    CHANCE,
    Game,
    State,
    carries_over,
    has_endgames,
    is_in_one_file,
    is_solvable,
    position_key,
)

BUDGET = 200_000
CACHE_LIMIT = 100_000
_LOOK_EVERY = 200  # positions between looks at the clock, which is about a millisecond in Python
_CHECK_EVERY = _LOOK_EVERY * (40 if compiled else 1)  # the same, for an endgame's search

# Bounds on what the mover can still gain, by position.
Table = dict[Hashable, tuple[float, float]]
_UNKNOWN = (-inf, inf)
# Only games that always fit the budget keep their table between calls. For any other, whether
# a call fits would depend on the calls before it, and a bot that relied on it would not repeat.
_tables: dict[Game, Table] = {}


class OutOfTime(Exception):
    """The process's CPU clock has passed a solver's deadline."""


def solve(
    state: State, *, match: bool = False, budget: int = BUDGET, deadline: float = inf
) -> dict[Any, int]:
    """What `arena.solve` returns, with a `deadline` in place of its clocks."""
    if not hasattr(state, "second_hand"):  # a bot's position, or its view
        return _solve_position(state, match, budget, deadline)
    if is_in_one_file(state.game):
        return _solve_position(cast(Any, state).position, match, budget, deadline)
    if has_endgames(state):
        # Some endgames fit a budget in the plain search alone, and `expert`'s play hangs on which.
        if budget > BUDGET:
            with contextlib.suppress(TooLargeToSolve):
                return EndgameSolver(state.game, budget, deadline).values(state, match)
        return EndgameSolver(state.game, budget, deadline, is_plain=True).values(state, match)
    table: Table = _tables.setdefault(state.game, {}) if is_solvable(state.game) else {}
    if len(table) > CACHE_LIMIT:
        table.clear()
    return Solver(table, budget, deadline).values(state, match)


def _solve_position(position: Any, match: bool, budget: int, deadline: float) -> dict[Any, int]:
    if hasattr(position, "view") or not hasattr(position, "apply"):
        raise UsageError("The solver cannot solve a game with secrets.")
    if len(position.scores) > 2:
        raise UsageError(f"The solver needs a game of two, not of {len(position.scores)}.")
    if match:
        raise UsageError("In a game in one file, the solver solves one hand. Leave out match.")
    return Solver({}, budget, deadline).values(cast(State, _Solvable(position)), False)


class _Solvable:
    """A position of a game in one file, as far as a `Solver` needs a state."""

    def __init__(self, position: Any) -> None:
        self._position, self.legal_moves = position, position.legal_moves
        self.scores, self.is_over = position.scores, not self.legal_moves
        self.player = 0 if self.is_over else position.player
        if self.player == CHANCE:
            raise UsageError("The solver cannot solve a hand in which chance has still to move.")

    def apply(self, move: object) -> "_Solvable":
        return _Solvable(self._position.apply(move))

    def position_key(self) -> Hashable:
        try:
            hash(self._position)
        except TypeError:  # so it is searched each time that it is met
            return self
        return cast(Hashable, self._position)


def budget_for_a_person(state: State, otherwise: int) -> int:
    """An endgame's that makes nobody wait more than a second or two, with or without the core."""
    return (4_000_000 if compiled else BUDGET) if has_endgames(state) else otherwise


class Solver:
    """Searches that share one table and one budget of positions."""

    def __init__(self, table: Table, budget: int, deadline: float = inf) -> None:
        self._table = table
        self._budget, self._deadline = budget, deadline
        self.searched, self._next_look = 0, _LOOK_EVERY

    def values(self, state: State, match: bool) -> dict[Any, int]:
        """What `solve` returns."""
        ahead = match and state.hand_number == 1
        linked = ahead and carries_over(state.game)
        try:
            values = {
                move: self._after(state.apply(move), state.player, -inf, inf, linked)
                for move in state.legal_moves
            }
            extra: float = _lead(state.earlier_scores, state.player) if match else 0
            if values and ahead and not linked:
                extra = self._after(_any_second_hand(state), state.player, -inf, inf, False)
        except RecursionError:
            raise TooLargeToSolve("This hand has too many moves left to solve.") from None
        return {move: value + extra for move, value in values.items()}  # type: ignore[misc]

    def _after(self, state: Any, player: int, alpha: float, beta: float, linked: bool) -> float:
        """`player`'s final lead in this hand, and if `linked` in the next, within the window."""
        lead = _lead(state.scores, player)
        if state.is_over:
            if linked:
                return lead + self._after(state.second_hand(), player, -inf, inf, False)
            return lead
        if state.player == player:
            return self._best(state, lead, alpha, beta, linked)
        return -self._best(state, -lead, -beta, -alpha, linked)

    def _best(self, state: Any, lead: int, alpha: float, beta: float, linked: bool) -> float:
        """The mover's final lead: exact inside the window, and a bound outside it."""
        player = state.player
        key = position_key(state)
        if linked:
            key = (key, player, state.deal)
        low, high = self._table.get(key, _UNKNOWN)
        if low == high or low + lead >= beta:
            return low + lead
        if high + lead <= alpha:
            return high + lead
        children = [state.apply(move) for move in state.legal_moves]
        self._spend(len(children))
        if len(children) > 3:
            children.sort(key=lambda child: child.scores[player], reverse=True)
        best = -inf
        for child in children:
            value = self._after(child, player, best if best > alpha else alpha, beta, linked)
            if value > best:
                best = value
                if best >= beta:
                    break
        self._table[key] = (
            best - lead if best > alpha else low,
            best - lead if best < beta else high,
        )
        return best

    def _spend(self, positions: int) -> None:
        self.searched += positions
        if self.searched > self._budget:
            raise TooLargeToSolve(
                f"This position needs more than the solver's budget of {self._budget:,} positions. "
                "Solve one nearer the end of the hand, or raise the budget."
            )
        if self.searched >= self._next_look:
            self._next_look = self.searched + _LOOK_EVERY
            self._look_at_clock()

    def _look_at_clock(self) -> None:
        if process_time() > self._deadline:
            raise OutOfTime


class EndgameSolver(Solver):
    """The same, with a rule set's own quicker search, whose table is of bounded size."""

    def __init__(
        self, game: Any, budget: int, deadline: float = inf, *, is_plain: bool = False
    ) -> None:
        super().__init__({}, budget, deadline)
        self._search = game._endgame_search(is_plain, self._check_in, self._look_at_clock)
        self._guess: int = 0

    def _after(self, state: Any, player: int, alpha: float, beta: float, linked: bool) -> float:
        lead = _lead(state.scores, player)
        if state.is_over:
            return lead
        sign = 1 if state.player == player else -1
        gain: int = self._search.gain(state, sign * (self._guess - lead))
        self._guess = lead + sign * gain
        self.searched = self._search.searched
        return self._guess

    def _check_in(self, searched: int) -> int:
        """Compiled code notices no signal, such as Ctrl-C, until it calls Python."""
        self._spend(searched - self.searched)
        return int(min(searched + _CHECK_EVERY, self._budget + 1))


def _lead(scores: tuple[int, ...], player: int) -> int:
    return scores[player] - scores[1 - player]


def _any_second_hand(state: State) -> State:
    while not state.is_over:
        state = state.apply(state.legal_moves[0])
    return state.second_hand()
