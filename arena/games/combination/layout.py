"""Which cards COMBINATION's 4×4 layout accepts where.

There are twenty slots: a position with one pair of flanking positions. For each value, `needs`
holds a mask of the slots that call for it, so a move updates only the few slots that it flanks.
"""

from collections.abc import Sequence

from arena.games.base import rank
from arena.games.combination.cards import PLACINGS, POSITIONS, Move

_CORNERS = {0: (1, 4), 3: (2, 7), 12: (8, 13), 15: (11, 14)}


def flanking_pairs(position: int) -> list[tuple[int, int]]:
    """Left and right, above and below, or a corner's two neighbours."""
    if position in _CORNERS:
        return [_CORNERS[position]]
    row, column = divmod(position, 4)
    across = [(position - 1, position + 1)] if 0 < column < 3 else []
    down = [(position - 4, position + 4)] if 0 < row < 3 else []
    return across + down


_SLOTS = [(position, *pair) for position in POSITIONS for pair in flanking_pairs(position)]
RANK = [rank(total) for total in range(21)]
# For each position: the mask of its own slots; each slot that it flanks, with the other flank;
# and the mask of every slot that goes out of play when it is turned face down.
SLOTS_AT = [sum(1 << n for n, slot in enumerate(_SLOTS) if slot[0] == at) for at in POSITIONS]
FLANKED_BY = [
    tuple((1 << n, a + b - at) for n, (_, a, b) in enumerate(_SLOTS) if at in (a, b))
    for at in POSITIONS
]
SLOTS_USING = [sum(1 << n for n, slot in enumerate(_SLOTS) if at in slot) for at in POSITIONS]

# Flat lists, for the code that is compiled. First `FLANKED_BY`, with four places to a position.
_PADDED = [pair for pairs in FLANKED_BY for pair in (*pairs, *[(0, 0)] * 4)[:4]]
FLANKED_SLOT, OTHER_FLANK = [slot for slot, _ in _PADDED], [other for _, other in _PADDED]
# Which bit is set in a power of two, by its remainder when divided by 37.
BIT_NUMBER = [0, *sorted(range(36), key=lambda bit: 2**bit % 37)]


def _positions_by_mask(slots: Sequence[tuple[int, ...]]) -> list[int]:
    table = [0]
    for position, *_ in slots:
        table += [positions | 1 << position for positions in table]
    return table


# The positions that a mask of the first ten slots is at, and then those of the last ten.
POSITIONS_OF = _positions_by_mask(_SLOTS[:10]) + _positions_by_mask(_SLOTS[10:])


def needs_of(values: Sequence[int]) -> list[int]:
    """For each value, the slots that call for it, given each position's top value."""
    needs = [0] * 11
    for number, (_, a, b) in enumerate(_SLOTS):
        needs[RANK[values[a] + values[b]]] |= 1 << number
    return needs


class _Placings(dict[int, tuple[Move, ...]]):
    """One card's moves for each mask of ten slots, worked out on first use."""

    def __init__(self, code: int, first_slot: int) -> None:
        self._moves = PLACINGS[code]
        self._first_slot = first_slot

    def __missing__(self, mask: int) -> tuple[Move, ...]:
        slots = mask << self._first_slot
        moves = self[mask] = tuple(self._moves[at] for at in POSITIONS if slots & SLOTS_AT[at])
        return moves


# Half the layout at a time keeps each table to 1,024 entries.
_HALVES = {code: (_Placings(code, 0), _Placings(code, 10)) for code in PLACINGS}


def placings(hand: bytes, needs: Sequence[int]) -> tuple[Move, ...]:
    """Every way to place a card from a sorted hand, by card and then by position."""
    moves: list[Move] = []
    previous = 0
    for code in hand:
        if code != previous:
            previous = code
            slots = needs[code >> 1]
            if slots:
                upper, lower = _HALVES[code]
                moves += upper[slots & 1023]
                moves += lower[slots >> 10]
    return tuple(moves)
