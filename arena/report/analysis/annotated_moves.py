"""A stored match move by move: each position, why the move was legal, and what it cost."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from arena.errors import ArenaError
from arena.games.abilities import Reason
from arena.games.commentary import commentary
from arena.games.interface import Game, State, turns
from arena.referee.record import Record
from arena.report.analysis.judge import Judge, Mistake, Review, where_judging_starts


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
    game: Game, record: Record, names: Sequence[str], judge: Judge | None
) -> Iterator[AnnotatedMove]:
    """Without a judge, no mistake is looked for."""
    played = list(stored_turns(game, record))
    choices, endgames = judge.review(played) if judge else Review({}, {})
    for before, after, reason, remarks in commentary(played, names):
        hand, number = after.hand_number, len(after.history)
        judging = where_judging_starts(endgames[hand]) if number == 1 and hand in endgames else ""
        if endgames.get(hand) == number + 1:
            remarks.append("From the next move on, every choice is judged.")
        yield AnnotatedMove(before, after, reason, remarks, choices.get((hand, number)), judging)
