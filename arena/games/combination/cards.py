"""COMBINATION's cards, positions and moves. Each card and move exists once."""

from functools import total_ordering
from typing import Any, NoReturn, Self

POSITIONS = range(16)
POSITION_NAMES = tuple(f"{column}{row}" for row in "1234" for column in "abcd")


@total_ordering
class _Interned:
    """Read-only, and hashed by number so that sets iterate alike in every process."""

    __slots__ = ("_text", "code")
    code: int
    _text: str

    def __init__(self, **fields: object) -> None:
        for name, value in fields.items():
            object.__setattr__(self, name, value)

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError(f"a {type(self).__name__} is read-only")

    def __delattr__(self, name: str) -> NoReturn:
        raise AttributeError(f"a {type(self).__name__} is read-only")

    def __hash__(self) -> int:
        return self.code

    def __lt__(self, other: Self) -> bool:
        return self.code < other.code if type(other) is type(self) else NotImplemented

    def __repr__(self) -> str:
        return self._text

    def __reduce__(self) -> tuple[Any, tuple[str]]:
        return _named, (self._text,)


class Card(_Interned):
    """A card, written `7R` or `10B`. Cards sort by value, black before red."""

    __slots__ = ("colour", "value")
    value: int
    colour: str


class Move(_Interned):
    """`10B@b3`; `turn@b3`, which has no card; or `pass`, which has no position either.

    Moves sort as `legal_moves` lists them.
    """

    __slots__ = ("card", "position")
    card: Card | None
    position: int | None


# A card's code is twice its value, plus 1 for red: `code >> 1` and `code & 1` take it apart.
CARDS = {
    code: Card(
        code=code, value=code >> 1, colour="BR"[code & 1], _text=f"{code >> 1}{'BR'[code & 1]}"
    )
    for code in range(2, 22)
}
PLACINGS = {
    code: tuple(
        Move(code=code * 16 + position, card=card, position=position, _text=f"{card}@{name}")
        for position, name in enumerate(POSITION_NAMES)
    )
    for code, card in CARDS.items()
}
TURNS = tuple(
    Move(code=position, card=None, position=position, _text=f"turn@{name}")
    for position, name in enumerate(POSITION_NAMES)
)
PASS = Move(code=16, card=None, position=None, _text="pass")
CARD_NAMED = {str(card): card for card in CARDS.values()}
_MOVE_NAMED = {str(move): move for moves in (*PLACINGS.values(), TURNS, [PASS]) for move in moves}


def _named(text: str) -> Card | Move:
    return CARD_NAMED.get(text) or _MOVE_NAMED[text]
