"""One hand of a stored match, or one move of it, as `--hand` and `--move` choose."""

from typing import NamedTuple

from arena.errors import UsageError
from arena.games.interface import State, carry_on
from arena.games.registry import load_game
from arena.report.analysis.annotated_moves import stored_turns
from arena.report.analysis.named_match import NamedMatch
from arena.text import count


class Place(NamedTuple):
    """Hands and moves count from 1. None stands for all of them."""

    hand: int | None = None
    move: int | None = None

    def holds(self, state: State) -> bool:
        """Whether the move to be chosen in this state is one of those meant."""
        hand, move = place_of(state)
        return self.hand in (None, hand) and self.move in (None, move)


WHOLE = Place()


def place_of(state: State) -> tuple[int, int]:
    """The hand, and the number of the move to be chosen."""
    return state.hand_number, len(state.history) + 1


def last_state(match: NamedMatch) -> State:
    """At the match's end, or where a bot forfeited."""
    game = load_game(match.game)
    played = [after for _, after in stored_turns(game, match.record)]
    return carry_on(played[-1] if played else game.start(match.record.deal))


def find_place(match: NamedMatch, hand: int | None, move: int | None) -> Place:
    if hand is None and move is None:
        return WHOLE
    hand, record = 1 if hand is None else hand, match.record
    if not 1 <= hand <= len(record.hands):
        had = count(len(record.hands), "hand")
        raise UsageError(f"Match {record.match} had {had}, so it has no --hand {hand}.")
    # The turn on which a bot forfeited is a position too.
    moves = len(record.hands[hand - 1].moves) + bool(record.faults and hand == len(record.hands))
    if move is not None and not 1 <= move <= moves:
        raise UsageError(
            f"Hand {hand} of match {record.match} had {count(moves, 'move')}, counted from 1, "
            f"so it has no --move {move}."
        )
    return Place(hand, move)
