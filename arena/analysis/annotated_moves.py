"""A stored match move by move: each position, why the move was legal, and what it cost."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from arena.errors import ArenaError
from arena.games.abilities import Reason, is_solvable
from arena.games.commentary import commentary
from arena.games.interface import Game, State, turns
from arena.games.solver import BUDGET, Solver
from arena.referee.record import Record
from arena.text import count


class Mistake(NamedTuple):
    cost: int  # points of the match's margin, against best play from here on
    better: str

    @property
    def words(self) -> str:
        return f"Mistake: {self.better} was {count(self.cost, 'point')} better."


class AnnotatedMove(NamedTuple):
    before: State
    after: State
    reason: Reason
    remarks: list[str]
    mistake: Mistake | None

    @property
    def move(self) -> Any:
        return self.after.history[-1]


def judge(values: dict[Any, int], move: object) -> Mistake | None:
    better = max(values, key=values.__getitem__)
    cost = values[better] - values[move]
    return Mistake(cost, str(better)) if cost else None


def stored_turns(game: Game, record: Record) -> Iterator[tuple[State, State]]:
    try:
        yield from turns(game.start(record.deal), record.all_moves())
    except ValueError as error:
        raise ArenaError(
            f"Match {record.match} does not follow the installed rules of {game.name} ({error}). "
            "Install the version that played it."
        ) from None


def new_solver() -> Solver:
    """For the matches of one rule set. It has room for many positions that each fit a budget."""
    return Solver({}, 100 * BUDGET)


def annotated_moves(
    game: Game, record: Record, names: Sequence[str], solver: Solver | None
) -> Iterator[AnnotatedMove]:
    """Without a solver, no mistake is looked for."""
    for before, after, reason, remarks in commentary(stored_turns(game, record), names):
        move, mistake = after.history[-1], None
        if solver and is_solvable(game) and len(before.legal_moves) > 1:
            mistake = judge(solver.values(before, match=True), move)
        yield AnnotatedMove(before, after, reason, remarks, mistake)
