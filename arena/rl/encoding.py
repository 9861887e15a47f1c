"""Positions as arrays and moves as actions, alike in an environment and inside a bot."""

from operator import index
from typing import Any, SupportsIndex

import numpy as np

from arena.errors import IllegalMove, UsageError
from arena.games import combination, playoff
from arena.games.interface import Game, State, find_move, match_totals
from arena.rl.combination import COMBINATION
from arena.rl.family import Family, Mask, Observation
from arena.rl.playoff import PLAYOFF
from arena.text import one_line

# By exact class, since a plug-in that inherits from one may depend on more than is encoded.
_FAMILIES: dict[type, Family] = {
    playoff.Playoff: PLAYOFF,
    playoff.PlayoffMatch: PLAYOFF,
    playoff.PlayoffDifference: PLAYOFF,
    playoff.PlayoffSumOrDifference: PLAYOFF,
    combination.Combination: COMBINATION,
    combination.CombinationTurnover: COMBINATION,
    combination.CombinationPiles: COMBINATION,
}
# Every observation starts with these, and its family's numbers follow.
_LEAD, _MY_TURN, _SECOND_HAND, _OPENER, _SHARED = range(5)
_LARGEST_LEAD = 2.2  # every card of one colour in both hands, in hundreds


def family_of(game: Game) -> Family:
    if type(game) not in _FAMILIES:
        raise UsageError(
            f"arena.rl encodes only the built-in rule sets, and '{game.name}' is a plug-in. "
            "Choose a PLAY-OFF or a COMBINATION from 'arena games'."
        )
    return _FAMILIES[type(game)]


def _family_at(state: State) -> Family:
    if not hasattr(state, "game"):
        raise UsageError(
            f"arena.rl needs a state, such as the one given to play, not {type(state).__name__}."
        )
    return family_of(state.game)


def bounds(family: Family) -> tuple[Observation, Observation]:
    """The lowest and the highest of each number in an observation."""
    highest = np.array([*[1] * _SHARED, *family.highest], np.float32)
    lowest = np.zeros_like(highest)
    lowest[_LEAD], highest[_LEAD] = -_LARGEST_LEAD, _LARGEST_LEAD
    return lowest, highest


def observe(state: State, player: int | None = None) -> Observation:
    """All that decides the rest of the match, from the mover's side or else from `player`'s."""
    family = _family_at(state)
    if player not in (None, 0, 1):
        raise UsageError(f"player must be 0 or 1, not {player!r}.")
    me = state.player if player is None else int(player)
    totals, numbers = match_totals(state), np.zeros(_SHARED + len(family.highest), np.float32)
    numbers[_LEAD] = (totals[me] - totals[1 - me]) / 100
    numbers[_MY_TURN] = me == state.player and not state.is_over
    numbers[_SECOND_HAND] = state.hand_number - 1
    numbers[_OPENER] = me == state.hand_number - 1
    family.fill(numbers[_SHARED:], state, me)
    return numbers


def mask(state: State) -> Mask:
    """1 for each action that is legal, and 0 for the rest."""
    family = _family_at(state)
    numbering, legal = family.numbering(state), np.zeros(family.actions, np.int8)
    for each in state.legal_moves:
        legal[numbering[each]] = 1
    return legal


def move(state: State, action: SupportsIndex) -> Any:
    """The move that an action stands for. Raises IllegalMove if the mask has a 0 for it."""
    family = _family_at(state)
    numbering, number = family.numbering(state), _number_of(action, family)
    for each in state.legal_moves:
        if numbering[each] == number:
            return each
    listed = ", ".join(map(str, mask(state).nonzero()[0]))
    way_out = f"arena.rl.mask(state) allows {listed}" if listed else "the hand is over"
    raise IllegalMove(f"Action {number} is not legal here: {way_out}.")


def action(state: State, move: object) -> int:
    """The action for a legal move, given as itself or as its text."""
    return _family_at(state).numbering(state)[find_move(state.legal_moves, move)]


def _number_of(action: SupportsIndex, family: Family) -> int:
    try:
        if not isinstance(action, bool) and 0 <= (number := index(action)) < family.actions:
            return number
    except TypeError:
        pass
    raise UsageError(
        f"An action is a whole number from 0 to {family.actions - 1}, "
        f"not {one_line(repr(action), 40)}."
    )
