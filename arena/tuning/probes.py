"""A probe's matches, and the task in which a referee plays them."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import inf
from random import Random
from typing import NamedTuple

from arena.games.registry import load_game
from arena.pairing.seeds import derive
from arena.players.interface import Bot
from arena.referee.record import Fixture, Record
from arena.referee.referee import Referee
from arena.sandbox.forfeits import Fault
from arena.tuning.spsa import PROBE_MATCHES
from arena.workers.tasks import PlayMatches

PLUS, MINUS = 0, 1  # the numbers of a probe's two bots; any opponents follow


class Score(NamedTuple):
    lead: int  # how much better `plus` did than `minus`, in wins less losses
    forfeits: tuple[int, int]  # by `plus`, and by `minus`
    faults: tuple[str, str]  # the first of each


@dataclass(frozen=True)
class PlayProbe:
    game: str
    seed: int
    number: int
    unchanged: Bot  # the bot being tuned, as it was entered
    sides: tuple[Bot, Bot]
    opponent: Bot | None

    def bots(self) -> Iterable[Bot]:
        """Not the two sides, or a cluster would be sent the same files for every probe."""
        return [self.unchanged, *([self.opponent] if self.opponent else [])]

    def run(self, referee: Referee) -> Score:
        # A load that runs out of time is waited for once, and not in every match.
        loads = {(0, bot.number): referee.load(bot) for bot in self.sides}
        failed = {key: load for key, load in loads.items() if isinstance(load, Fault)}
        records = PlayMatches(self.fixtures(), inf, failed).run(referee)
        for bot in self.sides:
            referee.retire(bot)
        lead = _net_wins(records, PLUS)
        if self.opponent:  # each side has played only half of the matches
            lead = 2 * (lead - _net_wins(records, MINUS))
        plus, minus = _faults(records, PLUS), _faults(records, MINUS)
        return Score(lead, (len(plus), len(minus)), (next(iter(plus), ""), next(iter(minus), "")))

    def fixtures(self) -> list[Fixture]:
        """Both sides have the same deals, seats and dice, so that most of the luck cancels."""
        pairs = [(side, self.opponent) for side in self.sides] if self.opponent else [self.sides]
        seatings = [seats for one, other in pairs for seats in ((one, other), (other, one))]
        fixtures: list[Fixture] = []
        for round_ in range(PROBE_MATCHES // len(seatings)):
            place = self.seed, self.game, self.number, round_
            deal = load_game(self.game).random_deal(Random(derive("probe's deal", *place)))
            seeds = divmod(derive("probe's dice", *place), 2**64)
            for bots in seatings:
                match = (self.number - 1) * PROBE_MATCHES + len(fixtures) + 1
                fixtures.append(Fixture(match, 0, self.number, deal, bots, seeds))
        return fixtures


def _net_wins(records: list[Record], bot: int) -> int:
    points = [record.half_points(bot) for record in records if bot in record.players]
    return points.count(2) - points.count(0)


def _faults(records: list[Record], bot: int) -> list[str]:
    return [
        f"{fault.reason}: {fault.detail}"
        for record in records
        for seat, fault in record.faults.items()
        if record.players[seat] == bot
    ]
