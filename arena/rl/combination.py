"""COMBINATION as numbers. Saved models depend on this layout, so it never changes."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from arena.games.combination import Combination, CombinationState
from arena.games.combination.cards import CARDS, PASS, PLACINGS, TURNS, Card, Move
from arena.rl.family import Family, Observation

_KINDS = 20
_MINE, _THEIRS, _WORTH, _FACE_DOWN, _NEXT_HAND = 320, 340, 360, 376, 392
_MOST_WORTH = 11  # every card of one colour in one pile, in tens

# For the owner of each colour, each card's kind by its code: their own 1 to 10, then the others.
_KIND = {
    colour: {code: card.value - 1 + 10 * (card.colour != colour) for code, card in CARDS.items()}
    for colour in "RB"
}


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
