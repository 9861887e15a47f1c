"""The jobs that a referee is sent, on this machine or another."""

import time
from collections import deque
from dataclasses import dataclass
from math import inf
from random import Random
from typing import Any, NamedTuple, Protocol

from arena.games.registry import load_game
from arena.referee.match import SPARRING_PARTNER, Referee
from arena.referee.record import Fixture, Record, forfeited
from arena.sandbox.limits import Fault, Forfeit

ATTEMPTS = 3


class Task(Protocol):
    def run(self, referee: Referee) -> Any: ...


@dataclass(frozen=True)
class Inspect:
    """Load a bot. Gives its GAMES, or the first fault if it never loads."""

    bot: int
    attempts: int = ATTEMPTS

    def run(self, referee: Referee) -> list[str] | Fault | None:
        faults: list[Fault] = []
        while len(faults) < self.attempts:
            try:
                referee.processes.take(self.bot)
            except Forfeit as forfeit:
                referee.note_fault(self.bot, forfeit.fault, "a trial")
                faults.append(forfeit.fault)
            else:
                referee.processes.retire(self.bot)
                return referee.processes.declared_games[self.bot]
        return faults[0]


class Bout(NamedTuple):
    """A match against the sparring partner, with the bot's fault, traceback and all."""

    record: Record
    fault: Fault | None


def spar(referee: Referee, bot: int, game: int, number: int) -> Bout:
    """Play the fixed trial deal of this number, which is the same in every run."""
    rng = Random(number)
    deal = load_game(referee.field.games[game]).random_deal(rng)
    seeds = rng.getrandbits(64), rng.getrandbits(64)
    players = (SPARRING_PARTNER, bot) if number % 2 else (bot, SPARRING_PARTNER)
    record = referee.play(Fixture(0, game, number, deal, players, seeds))
    return Bout(record, referee.last_faults.get(number % 2))


@dataclass(frozen=True)
class Trial:
    """Up to three trial matches, each in a new process. Gives the first fault if all fail."""

    bot: int
    game: int

    def run(self, referee: Referee) -> Fault | None:
        faults = []
        for number in range(ATTEMPTS):
            fault = spar(referee, self.bot, self.game, number).fault
            referee.processes.retire(self.bot)
            if fault is None:
                return None
            faults.append(fault)
        return faults[0]


@dataclass(frozen=True)
class Rehearse:
    """These trial deals in turn, in one new process, until a fault or `seconds` have passed."""

    bot: int
    game: int
    numbers: tuple[int, ...]
    seconds: float = inf

    def run(self, referee: Referee) -> list[Bout]:
        deadline = time.monotonic() + self.seconds
        bouts = []
        for number in self.numbers:
            bouts.append(spar(referee, self.bot, self.game, number))
            if bouts[-1].fault or time.monotonic() > deadline:
                break
        referee.processes.retire(self.bot)
        return bouts


@dataclass(frozen=True)
class PlayMatches:
    """Matches in order, until `seconds` have passed. Gives the records of those played."""

    fixtures: list[Fixture]
    seconds: float
    failed_trials: dict[tuple[int, int], Fault]  # by game and bot

    def run(self, referee: Referee) -> list[Record]:
        deadline = time.monotonic() + self.seconds
        records = []
        upcoming = referee.processes.upcoming = deque(fixture.players for fixture in self.fixtures)
        for fixture in self.fixtures:
            upcoming.popleft()
            faults = self._failed(fixture) if self.failed_trials else None
            records.append(forfeited(fixture, faults) if faults else referee.play(fixture))
            if time.monotonic() > deadline:
                break
        return records

    def _failed(self, fixture: Fixture) -> dict[int, Fault]:
        faults = [self.failed_trials.get((fixture.game, bot)) for bot in fixture.players]
        return {seat: fault for seat, fault in enumerate(faults) if fault}
