"""The jobs that a referee is sent, on this machine or another."""

import time
from collections.abc import Iterable
from dataclasses import dataclass
from math import inf
from random import Random
from typing import NamedTuple, Protocol, TypeVar

from arena.botside.params import Param
from arena.botside.wire import Profiled
from arena.entries.entry import enters
from arena.games.interface import traits_of
from arena.referee.players import Bot, Costs, LoadedBot, SparringPartner
from arena.referee.record import Fixture, Record, unplayed
from arena.referee.referee import Referee
from arena.sandbox.limits import TOOLCHAIN, Fault, MissingToolchain

ATTEMPTS = 3
ResultT_co = TypeVar("ResultT_co", covariant=True)


class Task(Protocol[ResultT_co]):
    def bots(self) -> Iterable[Bot]:
        """Those whose files the referee will need."""

    def run(self, referee: Referee) -> ResultT_co: ...


@dataclass(frozen=True)
class PlayMatches:
    """Matches in order, until `seconds` have passed. Gives the records of those played."""

    fixtures: list[Fixture]
    seconds: float
    failed: dict[tuple[int, Bot], Fault]  # by game and bot: those that lose without playing

    def bots(self) -> Iterable[Bot]:
        return _bots_in(self.fixtures)

    def run(self, referee: Referee) -> list[Record]:
        deadline = time.monotonic() + self.seconds
        records: list[Record] = []
        for fixture in self.fixtures:
            faults = self._faults_in(fixture) if self.failed else None
            records.append(unplayed(fixture, faults) if faults else referee.play(fixture))
            if time.monotonic() > deadline:
                break
        referee.check_code(_bots_in(self.fixtures[: len(records)]))
        return records

    def _faults_in(self, fixture: Fixture) -> dict[int, Fault]:
        faults = [bot and self.failed.get((fixture.game, bot)) for bot in fixture.bots]
        return {seat: fault for seat, fault in enumerate(faults) if fault}


def _bots_in(fixtures: list[Fixture]) -> set[Bot]:
    return {bot for fixture in fixtures for bot in fixture.bots if bot}


@dataclass(frozen=True)
class _OneBot:
    bot: Bot

    def bots(self) -> Iterable[Bot]:
        return [self.bot]

    def _load(self, referee: Referee, attempts: int) -> LoadedBot | Fault:
        faults = []
        for _ in range(attempts):
            try:
                result = referee.load(self.bot)
            except MissingToolchain as error:
                return Fault(TOOLCHAIN, str(error))
            if not isinstance(result, Fault):
                return result
            faults.append(result)
        return faults[0]

    def _spar(self, referee: Referee, game: int, number: int) -> Record:
        """Play the fixed trial deal of this number, which is the same in every run."""
        rng = Random(number)
        deal = referee.games[game].random_deal(rng)
        places = range(traits_of(referee.games[game]).seats)
        seeds = tuple(rng.getrandbits(64) for _ in places)
        bots = tuple(self.bot if place == number % len(places) else None for place in places)
        return referee.play(Fixture(0, game, number, deal, bots, seeds), SparringPartner())


@dataclass(frozen=True)
class Inspect(_OneBot):
    """Load a bot. Gives its GAMES, or why it does not load."""

    def run(self, referee: Referee) -> list[str] | Fault | None:
        loaded = self._load(referee, 1)
        referee.retire(self.bot)
        return loaded if isinstance(loaded, Fault) else loaded.declared_games


@dataclass(frozen=True)
class ListParams(_OneBot):
    """Load a bot. Gives the parameters that it declares, or why it does not load."""

    def run(self, referee: Referee) -> list[Param] | Fault:
        loaded = self._load(referee, 1)
        referee.retire(self.bot)
        return loaded if isinstance(loaded, Fault) else loaded.declared_params


class Tried(NamedTuple):
    games: list[str] | None = None  # its GAMES
    load_fault: Fault | None = None  # the first, if it never loads
    fault: Fault | None = None  # the first, if it fails every match


@dataclass(frozen=True)
class Trial(_OneBot):
    """Load a bot and, if it enters the game, play up to three matches, each in its own process."""

    game: int

    def run(self, referee: Referee) -> Tried:
        loaded = self._load(referee, ATTEMPTS)
        if isinstance(loaded, Fault):
            return Tried(load_fault=loaded)
        faults = []
        plays = enters(loaded.declared_games, referee.games[self.game].name)
        for number in range(ATTEMPTS * plays):
            fault = self._spar(referee, self.game, number).first_fault
            if fault is None:
                break
            faults.append(fault)
            referee.retire(self.bot)
        referee.retire(self.bot)
        return Tried(loaded.declared_games, fault=faults[0] if len(faults) == ATTEMPTS else None)


class Rehearsal(NamedTuple):
    records: list[Record]
    costs: Costs
    profile: list[Profiled]


@dataclass(frozen=True)
class Rehearse(_OneBot):
    """These trial deals in turn, until a fault or until `seconds` have passed."""

    game: int
    numbers: tuple[int, ...]
    seconds: float = inf

    def run(self, referee: Referee) -> Rehearsal:
        deadline = time.monotonic() + self.seconds
        records: list[Record] = []
        costs, profile = Costs(), list[Profiled]()
        for number in self.numbers:
            records.append(self._spar(referee, self.game, number))
            so_far, latest = referee.costs(self.bot)
            costs, profile = costs.or_more(so_far), latest or profile
            if records[-1].faults or time.monotonic() > deadline:
                break
        referee.retire(self.bot)
        return Rehearsal(records, costs, profile)
