"""Dealing and reading COMBINATION's deals: `layout, row by row / red's hand / black's hand`."""

from collections import Counter
from functools import lru_cache
from random import Random
from typing import NamedTuple

from arena.errors import UsageError
from arena.games.combination.cards import CARD_NAMED, CARDS
from arena.text import one_line

_DECK = (*CARDS, *CARDS)
_PARTS = (("the layout", 16), ("red's hand", 12), ("black's hand", 12))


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
