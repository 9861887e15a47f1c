"""Goes through a match move by move, and finds its mistakes, exactly or not at all."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from arena import compiled
from arena.errors import ArenaError, TooLargeToSolve
from arena.games.display import commentary
from arena.games.interface import Game, Reason, State, has_endgames, is_solvable, turns
from arena.games.solver import BUDGET, CACHE_LIMIT, EndgameSolver, Solver, Table
from arena.referee.record import Record
from arena.text import count

Step = tuple[State, State]  # before a move, and after it
POSITIONS_A_HAND = 50_000
_CORE_SPEED_UP = 20  # of an endgame's positions, in the time of one of the general solver's


class Mistake(NamedTuple):
    cost: int  # points of the match's margin, against best play from here on
    better: str
    exact: bool = True

    @property
    def words(self) -> str:
        if self.exact:
            return f"Mistake: {self.better} was {count(self.cost, 'point')} better."
        return f"Likely mistake: {self.better} looks about {count(self.cost, 'point')} better."


class Review(NamedTuple):
    """Moves are known by their hand, and by their number in it, from 1."""

    choices: dict[tuple[int, int], Mistake | None]  # each one that was judged
    endgames: dict[int, int | None]  # by hand, if only its end is judged: from which move

    def again(self, turns: Sequence[Step]) -> "Review":
        """As a `Reviewer`, of the match that it was made for."""
        return self


Reviewer = Callable[[Sequence[Step]], Review]


class Judge:
    """For the matches of one rule set. What it finds in one never depends on the others."""

    def __init__(self) -> None:
        self._table: Table = {}
        self._solver = Solver(self._table, 100 * BUDGET)
        self._endgame_positions = 0

    @property
    def work(self) -> int:
        """So far, in the general solver's positions, of which a second's worth is about 200,000."""
        speed_up = _CORE_SPEED_UP if compiled else 1
        return self._solver.searched + self._endgame_positions // speed_up

    def review(self, turns: Sequence[Step]) -> Review:
        review = Review({}, {})
        if len(self._table) > CACHE_LIMIT:
            self._table.clear()
        for number, of_hand in groupby(turns, lambda turn: turn[0].hand_number):
            hand = list(of_hand)
            if is_solvable(hand[0][0].game):
                for turn in hand:
                    _judge(turn, self._solver, review, match=True)
            elif has_endgames(hand[0][0]):
                review.endgames[number] = self._review_endgame(hand, review)
        return review

    def _review_endgame(self, hand: Sequence[Step], review: Review) -> int | None:
        """From the last move back, since each answer is a part of the one before."""
        solver, first = EndgameSolver(hand[0][0].game, POSITIONS_A_HAND), None
        for turn in reversed(hand):
            try:
                _judge(turn, solver, review, match=False)
            except TooLargeToSolve:
                break
            first = len(turn[1].history)
        self._endgame_positions += solver.searched
        return first


def _judge(turn: Step, solver: Solver, review: Review, *, match: bool) -> None:
    before, after = turn
    if len(before.legal_moves) > 1:
        values: dict[Any, int] = solver.values(before, match)
        better = max(values, key=values.__getitem__)
        cost = values[better] - values[after.history[-1]]
        place = after.hand_number, len(after.history)
        review.choices[place] = Mistake(cost, str(better)) if cost else None


def where_judging_starts(first_move: int | None) -> str:
    if first_move is None:
        return "This hand stopped too far from its end for any move to be judged exactly."
    earlier = " Earlier moves are too far from the end, and are not judged." * (first_move > 1)
    return f"Mistakes in this hand are marked exactly from move {first_move}.{earlier}"


class AnnotatedMove(NamedTuple):
    before: State
    after: State
    reason: Reason
    remarks: list[str]
    mistake: Mistake | None
    judging: str  # with a hand's first move: from which move it is judged, if not from this one

    @property
    def move(self) -> Any:
        return self.after.history[-1]


def stored_turns(game: Game, record: Record) -> Iterator[tuple[State, State]]:
    try:
        yield from turns(game.start(record.deal), record.all_moves())
    except ValueError as error:
        raise ArenaError(
            f"Match {record.match} does not follow the installed rules of {game.name} ({error}). "
            "Install the version that played it."
        ) from None


def annotated_moves(
    game: Game, record: Record, names: Sequence[str], review: Reviewer | None
) -> Iterator[AnnotatedMove]:
    """Without a reviewer, no mistake is looked for."""
    played = list(stored_turns(game, record))
    choices, endgames = review(played) if review else Review({}, {})
    for before, after, reason, remarks in commentary(played, names):
        hand, number = after.hand_number, len(after.history)
        judging = where_judging_starts(endgames[hand]) if number == 1 and hand in endgames else ""
        if endgames.get(hand) == number + 1:
            remarks.append("From the next move on, every choice is judged.")
        yield AnnotatedMove(before, after, reason, remarks, choices.get((hand, number)), judging)
