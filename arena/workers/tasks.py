"""The jobs that a referee is sent, on this machine or another."""

import time
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass
from math import inf
from random import Random
from typing import NamedTuple, Protocol, TypeVar

from arena.botside.params import Param
from arena.botside.wire import Profiled
from arena.building.toolchains import MissingToolchain
from arena.players.interface import Bot, Costs, LoadedBot
from arena.players.sparring import SparringPartner
from arena.referee.record import Fixture, Record, unplayed
from arena.referee.referee import Referee
from arena.sandbox.forfeits import TOOLCHAIN, Fault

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
    failed_trials: dict[tuple[int, int], Fault]  # by game and bot

    def bots(self) -> Iterable[Bot]:
        return _bots_in(self.fixtures)

    def run(self, referee: Referee) -> list[Record]:
        deadline = time.monotonic() + self.seconds
        records: list[Record] = []
        upcoming = deque(self.fixtures)
        while upcoming and not (records and time.monotonic() > deadline):
            fixture = upcoming.popleft()
            if self.failed_trials and (faults := self._failed(fixture)):
                records.append(unplayed(fixture, faults))
            else:
                records.append(referee.play(fixture, upcoming=upcoming))
        referee.check_code(_bots_in(self.fixtures[: len(records)]))
        return records

    def _failed(self, fixture: Fixture) -> dict[int, Fault]:
        faults = [self.failed_trials.get((fixture.game, bot)) for bot in fixture.players]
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
            referee.retire(self.bot)
            if not isinstance(result, Fault):
                return result
            faults.append(result)
        return faults[0]

    def _spar(self, referee: Referee, game: int, number: int) -> Record:
        """Play the fixed trial deal of this number, which is the same in every run."""
        rng = Random(number)
        deal = referee.games[game].random_deal(rng)
        seeds = rng.getrandbits(64), rng.getrandbits(64)
        bots = (None, self.bot) if number % 2 else (self.bot, None)
        return referee.play(Fixture(0, game, number, deal, bots, seeds), SparringPartner())


@dataclass(frozen=True)
class Inspect(_OneBot):
    """Load a bot. Gives its GAMES, or the first fault if it never loads."""

    attempts: int = ATTEMPTS

    def run(self, referee: Referee) -> list[str] | Fault | None:
        loaded = self._load(referee, self.attempts)
        return loaded if isinstance(loaded, Fault) else loaded.declared_games


@dataclass(frozen=True)
class ListParams(_OneBot):
    """Load a bot. Gives the parameters that it declares, or why it does not load."""

    def run(self, referee: Referee) -> list[Param] | Fault:
        loaded = self._load(referee, 1)
        return loaded if isinstance(loaded, Fault) else loaded.declared_params


@dataclass(frozen=True)
class Trial(_OneBot):
    """Up to three trial matches, each in a new process. Gives the first fault if all fail."""

    game: int

    def run(self, referee: Referee) -> Fault | None:
        faults = []
        for number in range(ATTEMPTS):
            fault = self._spar(referee, self.game, number).first_fault
            referee.retire(self.bot)
            if fault is None:
                return None
            faults.append(fault)
        return faults[0]


class Rehearsal(NamedTuple):
    records: list[Record]
    costs: Costs
    profile: list[Profiled]


@dataclass(frozen=True)
class Rehearse(_OneBot):
    """These trial deals in turn, in one new process, until a fault or `seconds` have passed."""

    game: int
    numbers: tuple[int, ...]
    seconds: float = inf

    def run(self, referee: Referee) -> Rehearsal:
        deadline = time.monotonic() + self.seconds
        records = []
        for number in self.numbers:
            records.append(self._spar(referee, self.game, number))
            if records[-1].faults or time.monotonic() > deadline:
                break
        referee.retire(self.bot)
        return Rehearsal(records, *referee.costs(self.bot))
