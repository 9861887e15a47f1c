"""What a run is: everything that decides its matches."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from math import comb
from pathlib import PurePath
from typing import Any, Self, TypeVar

import msgspec

from arena.entries.files import MOST_ENTRIES
from arena.errors import UsageError, suggest
from arena.ratings.sequential import Hypotheses
from arena.sandbox.limits import Fault, Limits
from arena.text import listed

MOST_BOTS = MOST_ENTRIES
MOST_ROUNDS = 10_000_000
MOST_MATCHES = 100_000_000
PAIRINGS = ROUND_ROBIN, ADAPTIVE, SWISS, KNOCKOUT = "round-robin", "adaptive", "swiss", "knockout"
RATINGS = WHOLE_RUN, ONLINE = "whole-run", "online"
ORDERS = TRUESKILL, POINTS, SCORE = "trueskill", "points", "score"
ALL_DEALS = "all"
SEEDS = 2**53  # below this, a seed survives JSON
UNREADABLE = (msgspec.ValidationError, AttributeError, LookupError, TypeError, ValueError)
T = TypeVar("T")


@dataclass(frozen=True)
class Settings:
    games: list[str]
    rounds: int  # in a knockout, the most for one tie
    seed: int
    limits: Limits = field(default_factory=Limits)
    gauntlets: list[str] = field(default_factory=list)  # in a duel, the bot on test
    deals: list[str] | None = None  # each is played for two rounds
    deals_name: str | None = None
    duel: Hypotheses | None = None
    rating: str = WHOLE_RUN
    pairing: str = ROUND_ROBIN
    seeding: list[str] = field(default_factory=list)  # a knockout's, the best first
    by: str = TRUESKILL  # what gives the order, and in a duel what is tested
    anchor: str | None = None  # the bot whose Elo is 0
    seats: int = 2  # in each of its games
    one_start: bool = False  # whether every match begins alike, with no luck to part them
    dealt_games: list[str] = field(default_factory=list)  # any beside those, which do not

    def __post_init__(self) -> None:
        if not 1 <= self.rounds <= MOST_ROUNDS:
            raise UsageError(f"--rounds must be from 1 to {MOST_ROUNDS:,}, not {self.rounds}.")
        if not 0 <= self.seed < SEEDS:
            raise UsageError(f"--seed must be from 0 to {SEEDS - 1}, not {self.seed}.")
        if self.rating not in RATINGS:
            raise UsageError(f"--rating must be whole-run or online, not '{self.rating}'.")
        check_order(self.by)
        if self.pairing not in PAIRINGS:
            raise UsageError(
                f"--pairing must be one of {', '.join(PAIRINGS)}, not '{self.pairing}'."
            )

    def has_one_start(self, game: int) -> bool:
        return self.one_start and self.games[game] not in self.dealt_games

    @property
    def gauntlet(self) -> str | None:
        return next(iter(self.gauntlets), None)

    @property
    def may_end_early(self) -> bool:
        return self.duel is not None or self.pairing == KNOCKOUT

    @property
    def rounds_a_deal(self) -> int:
        """Of the random deals: a knockout plays each from both seats."""
        return 2 if self.pairing == KNOCKOUT else 1


@dataclass(frozen=True)
class Lineup:
    """Who plays each game, settled once the bots have loaded and had their trials."""

    entrants: list[list[int]]  # by game
    gauntlets: list[int]  # if any, only their pairings are played
    failed_trials: dict[tuple[int, int], Fault]  # by game and bot

    def pairs(self, game: int) -> Iterator[tuple[int, int]]:
        """A game's pairings in one round, in the order of their match numbers."""
        bots, runners = self.entrants[game], set(self.gauntlets)
        return (
            pair for pair in combinations(bots, 2) if not runners or not runners.isdisjoint(pair)
        )

    def most_pairs(self, game: int) -> int:
        bots = set(self.entrants[game])
        return pairs_among(len(bots), len(bots.intersection(self.gauntlets)))

    def round_size(self, pairing: str) -> int:
        """The matches in a round, over all the games. A knockout's rounds have at most so many."""
        if pairing == ROUND_ROBIN:
            return sum(map(self.most_pairs, range(len(self.entrants))))
        return sum(len(bots) // 2 for bots in self.entrants)

    def to_json(self) -> dict[str, Any]:
        failed = [[*key, fault.reason, fault.detail] for key, fault in self.failed_trials.items()]
        return {"entrants": self.entrants, "gauntlets": self.gauntlets, "failed_trials": failed}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        entrants, gauntlets, failed = msgspec.convert(
            (data["entrants"], data["gauntlets"], data["failed_trials"]),
            tuple[list[list[int]], list[int], list[tuple[int, int, str, str]]],
        )
        faults = {(game, bot): Fault(reason, detail) for game, bot, reason, detail in failed}
        return cls(entrants, gauntlets, faults)


def stored_as(kind: type[T], fields: dict[str, Any]) -> T:
    """A dataclass or a named tuple, from its fields by name. Raises one of UNREADABLE."""
    if issubclass(kind, tuple):
        return msgspec.convert(kind(**fields), kind)
    value = msgspec.convert(fields, kind, strict=False)  # a script may have given 1 for True
    # msgspec passes over a name that it does not know, and a garbled one would get the default.
    if (written := msgspec.to_builtins(value)) | fields != written:
        raise ValueError("it has an unknown field")
    return value


def check_order(by: str) -> None:
    if by not in ORDERS:
        raise UsageError(f"A ranking is by trueskill, by points or by score, not by '{by}'.")


def anchor_among(given: str | None, names: Sequence[str]) -> str | None:
    """The name that --anchor means. It may be spelled as the bot's file was."""
    if given is None:
        return None
    for spelling in (given, PurePath(given).stem):
        if spelling in names:
            return spelling
    hint = suggest(given, names) or f" The bots are {listed(names, 'bot', 10)}."
    raise UsageError(f"--anchor names one of the run's bots, and none is called '{given}'.{hint}")


def pairs_among(bots: int, gauntlets: int) -> int:
    """How many pairings there are, or with gauntlets, how many hold one of them."""
    return comb(bots, 2) - (comb(bots - gauntlets, 2) if gauntlets else 0)
