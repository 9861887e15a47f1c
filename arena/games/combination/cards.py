"""COMBINATION's cards, positions, moves and deals. Each card and move exists once.

A deal reads `layout, row by row / red's hand / black's hand`.
"""

from collections import Counter
from functools import lru_cache, total_ordering
from random import Random
from typing import Any, NamedTuple, NoReturn, Self

from arena.errors import UsageError
from arena.text import one_line

POSITIONS = range(16)
POSITION_NAMES = tuple(f"{column}{row}" for row in "1234" for column in "abcd")
_PARTS = (("the layout", 16), ("red's hand", 12), ("black's hand", 12))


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


_DECK = (*CARDS, *CARDS)


class Deal(NamedTuple):
    """Card codes, in the order written."""

    layout: bytes
    red: bytes
    black: bytes

    def __str__(self) -> str:
        return " / ".join(" ".join([str(CARDS[code]) for code in part]) for part in self)


def reds_in(cards: bytes) -> int:
    return sum(code & 1 for code in cards)


def deal_mixed(rng: Random) -> Deal:
    """Whoever holds more reds owns red; with equally many, deal again."""
    while True:
        cards = bytes(rng.sample(_DECK, 40))
        black, red = sorted((cards[16:28], cards[28:]), key=reds_in)
        if reds_in(red) > reds_in(black):
            return Deal(cards[:16], red, black)


def deal_by_colour(rng: Random) -> Deal:
    """Each player shuffles one colour and gives eight cards to the layout."""
    red = bytes(rng.sample([code for code in _DECK if code & 1], 20))
    black = bytes(rng.sample([code for code in _DECK if not code & 1], 20))
    return Deal(bytes(rng.sample(red[:8] + black[:8], 16)), red[8:], black[8:])


@lru_cache(maxsize=256)
def read_deal(text: str) -> Deal:
    """Raises ValueError unless the text shares out exactly the forty cards."""
    parts = [part.split() for part in text.upper().split("/")]
    if len(parts) != 3:
        raise UsageError("a COMBINATION deal is written 'layout / red's hand / black's hand'")
    for words, (name, size) in zip(parts, _PARTS, strict=True):
        for word in words:
            if word not in CARD_NAMED:
                raise UsageError(f"'{one_line(word, 20)}' is not a card such as 7R or 10B")
        if len(words) != size:
            raise UsageError(f"{name} needs {size} cards, not {len(words)}")
    [(commonest, times)] = Counter(word for words in parts for word in words).most_common(1)
    if times > 2:
        raise UsageError(f"{commonest} appears {times} times, and the deck has two of each card")
    return Deal(*(bytes(CARD_NAMED[word].code for word in words) for words in parts))
