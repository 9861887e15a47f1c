"""PLAY-OFF as numbers. Saved models depend on this layout, so it never changes."""

from collections.abc import Sequence

from arena.games.playoff import PlayoffState
from arena.games.playoff.state import STOP, VALUES
from arena.rl.family import Family, Observation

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
