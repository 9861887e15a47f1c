"""PLAY-OFF and its three variations."""

from functools import cache
from itertools import product
from random import Random
from typing import TYPE_CHECKING, ClassVar

from arena import compiled
from arena.games.base import NO_SCORE, BaseGame, HandStart, rank
from arena.games.playoff.display import PlayoffDisplay
from arena.games.playoff.state import ALL_CARDS, VALUES, read_deal

if TYPE_CHECKING or not compiled:
    from arena.games.playoff.state import PlayoffState as PlayoffState
    from arena.games.playoff.state import opening
else:
    from arena.games.playoff.twin import PlayoffState, opening

_DECK = (*VALUES, *VALUES)

# A way to play on the tail (a, b, c): the card that it allows, how many cards it uses, in words.
AllowedCard = tuple[int, int, str]


def _sum_of_two(b: int, c: int) -> AllowedCard:
    return rank(b + c), 2, f"{b}+{c}={b + c}"


def _difference(b: int, c: int) -> AllowedCard:
    return rank(abs(b - c)), 2, f"{max(b, c)}-{min(b, c)}={abs(b - c)}"


class Playoff(BaseGame):
    """Play the rank of the sum of the row's last two or last three cards."""

    name = "playoff"
    rules_version = 1
    solvable = True
    _display = PlayoffDisplay

    @staticmethod
    def ordinary_plays(a: int, b: int, c: int) -> tuple[AllowedCard, ...]:
        return _sum_of_two(b, c), (rank(a + b + c), 3, f"{a}+{b}+{c}={a + b + c}")

    @staticmethod
    def privileged_plays(b: int, c: int) -> tuple[AllowedCard, ...]:
        return ()

    has_privilege: ClassVar[bool] = False

    def __init__(self) -> None:
        self._plays = _plays_by_tail(self)

    def random_deal(self, rng: Random) -> str:
        """Three of the twenty cards in the other two suits."""
        return "{} {} {}".format(*rng.sample(_DECK, 3))

    def all_deals(self) -> list[str]:
        """Each of the 990 starters, once."""
        return [f"{a} {b} {c}" for a, b, c in product(VALUES, repeat=3) if not a == b == c]

    def start(self, deal: str) -> PlayoffState:
        """The start of hand 1. Raises ValueError, with the cause, for an impossible deal."""
        hand = ALL_CARDS | self.has_privilege
        return opening(HandStart(self, read_deal(str(deal))[0], 1, NO_SCORE), hand, hand)


class PlayoffMatch(Playoff):
    """PLAY-OFF, and once a hand each player may match the row's last card."""

    name = "playoff-match"
    rules_version = 1
    has_privilege = True

    @staticmethod
    def privileged_plays(b: int, c: int) -> tuple[AllowedCard, ...]:
        return ((c, 1, f"matches the {c}"),)


class PlayoffDifference(Playoff):
    """PLAY-OFF, and once a match each player may play the last two cards' difference."""

    name = "playoff-difference"
    rules_version = 1
    has_privilege = True
    carries_over = True

    @staticmethod
    def privileged_plays(b: int, c: int) -> tuple[AllowedCard, ...]:
        return (_difference(b, c),)


class PlayoffSumOrDifference(Playoff):
    """PLAY-OFF on the sum or the difference of the last two cards."""

    name = "playoff-sum-or-difference"
    rules_version = 1

    @staticmethod
    def ordinary_plays(a: int, b: int, c: int) -> tuple[AllowedCard, ...]:
        return _sum_of_two(b, c), _difference(b, c)


@cache
def _plays_by_tail(rules: Playoff) -> list[tuple[int, int]]:
    """For each tail, masks of the ordinary plays and of those that only a privilege allows."""
    table = []
    for a, b, c in product(range(11), repeat=3):
        ordinary = sum({1 << play[0] for play in rules.ordinary_plays(a, b, c)})
        privileged = sum({1 << play[0] for play in rules.privileged_plays(b, c)})
        table.append((ordinary, privileged & ~ordinary))
    return table
