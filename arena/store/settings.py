"""What a run is: everything that decides its matches."""

from collections.abc import Sequence
from dataclasses import dataclass, field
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
MOST_TABLES = 250  # of more than two seats, for a round to play every one
_MOST_FOR_EVENNESS = 1000  # tables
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
    one_rival: bool = False  # a table has two bots, and a gauntlet takes the seats that are left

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
    def bots_a_table(self) -> int:
        return 2 if self.one_rival else self.seats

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

    def runners(self, game: int) -> list[int]:
        """The gauntlets that enter it."""
        return sorted(set(self.gauntlets).intersection(self.entrants[game]))

    def most_pairs(self, game: int) -> int:
        """Of a game of two."""
        return tables_among(len(self.entrants[game]), len(self.runners(game)), 2)

    def round_size(self, settings: Settings) -> int:
        """The matches in a round, over all the games. A knockout's rounds have at most so many."""
        if settings.pairing != ROUND_ROBIN:
            return sum(len(bots) // 2 for bots in self.entrants)
        return sum(
            tables_among(len(bots), len(self.runners(game)), settings.bots_a_table)
            for game, bots in enumerate(self.entrants)
        )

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
    return None if given is None else name_among("--anchor", given, names)


def name_among(option: str, given: str, names: Sequence[str]) -> str:
    """It may be spelled as the bot's file was."""
    for spelling in (given, PurePath(given).stem):
        if spelling in names:
            return spelling
    hint = suggest(given, names) or f" The bots are {listed(names, 'bot', 10)}."
    raise UsageError(f"{option} names one of the run's bots, and none is called '{given}'.{hint}")


def tables_among(bots: int, gauntlets: int, seats: int) -> int:
    """The matches of one game in a round of a round robin, as `pairing.seating` makes them."""
    if has_every_table(bots, gauntlets, seats):
        return _possible_tables(bots, gauntlets, seats)
    return gauntlets * (bots - 1) or bots * patterns_for(bots, seats)


def has_every_table(bots: int, gauntlets: int, seats: int) -> bool:
    return seats == 2 or _possible_tables(bots, gauntlets, seats) <= MOST_TABLES


def patterns_for(bots: int, seats: int) -> int:
    """Each makes a table for every bot. A bot plays at least as often as it would with two seats.

    A class has more, if that lets every pair meet equally often.
    """
    least = -(-(bots - 1) // seats)
    # Across an even circle, a pair meets from both sides, and so an even number of times.
    step = (bots - 1) * (2 - bots % 2)
    enough = range(least, _MOST_FOR_EVENNESS // bots + 1)
    return next((each for each in enough if each * seats * (seats - 1) % step == 0), least)


def _possible_tables(bots: int, gauntlets: int, seats: int) -> int:
    """With gauntlets, those that hold one of them."""
    if bots < 2:
        return 0
    return comb(bots, seats % bots) - (comb(bots - gauntlets, seats) if gauntlets else 0)
