"""Positions as arrays and moves as actions, alike in an environment and inside a bot.

Saved models depend on each game's layout, so it never changes.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from operator import index
from typing import Any, NamedTuple, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from arena.errors import IllegalMove, UsageError
from arena.games import combination, playoff
from arena.games.combination import Combination, CombinationState
from arena.games.combination.cards import CARDS, PASS, PLACINGS, TURNS, Card, Move
from arena.games.interface import Game, State, find_move, is_in_one_file, match_totals
from arena.games.playoff import PlayoffState
from arena.games.playoff.state import STOP, VALUES
from arena.text import one_line

Observation = NDArray[np.float32]
Mask = NDArray[np.int8]  # the one type that Gymnasium's `sample` takes
_TAIL, _PLAYOFF_MINE, _PLAYOFF_THEIRS, _PRIVILEGES, _ALONE, _STARTER, _SIZE = (
    0,
    30,
    40,
    50,
    52,
    53,
    83,
)
_PLAYOFF_ACTIONS = {move: number for number, move in enumerate((*VALUES, STOP))}
_KINDS = 20
_MINE, _THEIRS, _WORTH, _FACE_DOWN, _NEXT_HAND = 320, 340, 360, 376, 392
_MOST_WORTH = 11  # every card of one colour in one pile, in tens
# For the owner of each colour, each card's kind by its code: their own 1 to 10, then the others.
_KIND = {
    colour: {code: card.value - 1 + 10 * (card.colour != colour) for code, card in CARDS.items()}
    for colour in "RB"
}
# Every observation starts with these, and its family's numbers follow.
_LEAD, _MY_TURN, _SECOND_HAND, _OPENER, _SHARED = range(5)
_LARGEST_LEAD = 2.2  # every card of one colour in both hands, in hundreds


class Family(NamedTuple):
    actions: int
    highest: list[float]  # for each of the numbers that `fill` writes; the lowest is 0
    fill: Callable[[Observation, Any, int], None]  # zeros, a state, and whose side to take
    numbering: Callable[[Any], Mapping[Any, int]]  # in a state, the action for each move


def _fill_playoff(numbers: Observation, state: PlayoffState, me: int) -> None:
    row, hands, privileges = state.row, state.hands, state.privileges
    _fill_row(numbers, _TAIL, row[-3:])
    for start, hand in ((_PLAYOFF_MINE, hands[me]), (_PLAYOFF_THEIRS, hands[1 - me])):
        for card in hand:
            numbers[start + card - 1] = 1
    numbers[_PRIVILEGES] = privileges[me]
    numbers[_PRIVILEGES + 1] = privileges[1 - me]
    numbers[_ALONE] = state._alone
    if state.hand_number == 1:
        _fill_row(numbers, _STARTER, row[:3])


def _fill_row(numbers: Observation, start: int, cards: Sequence[int]) -> None:
    for place, card in enumerate(cards):
        numbers[start + 10 * place + card - 1] = 1


PLAYOFF = Family(len(_PLAYOFF_ACTIONS), [1] * _SIZE, _fill_playoff, lambda state: _PLAYOFF_ACTIONS)


def _actions_of(colour: str) -> dict[Move, int]:
    codes = sorted(CARDS, key=_KIND[colour].__getitem__)
    moves = [*(move for code in codes for move in PLACINGS[code]), *TURNS, PASS]
    return {move: number for number, move in enumerate(moves)}


_ACTIONS = {colour: _actions_of(colour) for colour in "RB"}


def _fill_combination(numbers: Observation, state: CombinationState, me: int) -> None:
    piles, game = state.piles, state.game
    _fill_cards(numbers, piles, state, me)
    # A buried card never comes to the top again, so it matters only if it can be captured.
    if game.captures_piles:
        numbers[_WORTH:_FACE_DOWN] = [_worth(pile) for pile in piles]
    else:
        numbers[_WORTH:_FACE_DOWN] = [pile[-1].value / 10 for pile in piles]
    for at in state.face_down if game.turns_over else ():
        numbers[at * _KINDS : (at + 1) * _KINDS] = numbers[_WORTH + at] = 0
        numbers[_FACE_DOWN + at] = 1
    if state.hand_number == 1:
        numbers[_NEXT_HAND:] = _next_hand(game, state.deal, me)


def _worth(pile: Sequence[Card]) -> float:
    total = 0
    for card in pile:  # twice as quick as `sum`, for so few
        total += card.value
    return total / 10


def _fill_cards(
    numbers: Observation, piles: Sequence[Sequence[Card]], state: CombinationState, me: int
) -> None:
    kind, hands = _KIND[state.colours[me]], state.hands
    counts = bytearray(_WORTH)  # far quicker than an array to fill one by one
    for at, pile in enumerate(piles):
        counts[at * _KINDS + kind[pile[-1].code]] = 1
    for start, hand in ((_MINE, hands[me]), (_THEIRS, hands[1 - me])):
        for card in hand:
            counts[start + kind[card.code]] += 1
    numbers[:_WORTH] = np.frombuffer(counts, np.uint8)


@lru_cache(maxsize=1024)
def _next_hand(game: Combination, deal: str, me: int) -> Observation:
    """In hand 2, each player starts as the other did in hand 1."""
    numbers, start = np.zeros(_WORTH, np.float32), game.start(deal)
    _fill_cards(numbers, start.piles, start, 1 - me)
    return numbers


_CARDS_HIGHEST = [1.0] * _MINE + [2.0] * (_WORTH - _MINE)
COMBINATION = Family(
    len(_ACTIONS["R"]),
    [*_CARDS_HIGHEST, *[_MOST_WORTH] * 16, *[1] * 16, *_CARDS_HIGHEST],
    _fill_combination,
    lambda state: _ACTIONS[state.colours[state.player]],
)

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


def family_of(game: Game) -> Family:
    if type(game) not in _FAMILIES:
        kind = "a game in one file" if is_in_one_file(game) else "a plug-in"
        raise UsageError(
            f"arena.rl encodes only the built-in rule sets, and '{game.name}' is {kind}. "
            "Choose a PLAY-OFF or a COMBINATION from 'arena games'."
        )
    return _FAMILIES[type(game)]


def _family_at(state: State) -> Family:
    if hasattr(state, "legal_moves") and not hasattr(state, "second_hand"):
        raise UsageError(
            "arena.rl encodes only PLAY-OFF and COMBINATION, and not a game in one file. "
            "Make your own numbers from this state's attributes."
        )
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
