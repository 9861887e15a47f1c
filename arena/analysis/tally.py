"""One pass over a run's matches, in schedule order, in memory that does not grow with them."""

from array import array
from dataclasses import dataclass, field
from typing import NamedTuple

from arena.ratings.skill import SkillTable, fit_draw_probability
from arena.referee.record import DRAW, VOID, Record
from arena.store.database import Database

_CHECKPOINTS = 60
_KINDS_OF_FAULT = 5
# Deals are pooled into groups for the bootstrap. Groups of independent deals are independent too.
_MOST_GROUPS, _FEWEST_GROUPS, _MOST_CELLS = 500, 30, 300_000


class Results(NamedTuple):
    wins: int = 0
    draws: int = 0
    losses: int = 0

    def plus(self, other: "Results") -> "Results":
        return Results(self.wins + other.wins, self.draws + other.draws, self.losses + other.losses)

    @property
    def matches(self) -> int:
        return sum(self)

    @property
    def points(self) -> float:
        return self.wins + self.draws / 2

    @property
    def share(self) -> float:
        return self.points / self.matches if self.matches else 0.0


@dataclass(slots=True)
class FaultCount:
    reason: str
    detail: str
    first_match: int
    times: int = 0


@dataclass(slots=True)
class BotTally:
    card_points: int = 0
    forfeits: int = 0
    void_matches: int = 0
    faults: dict[tuple[str, str], FaultCount] = field(default_factory=dict)
    timed_matches: int = 0
    summed_mean_time: int = 0
    worst_time: int = 0


@dataclass(slots=True)
class PairTally:
    place: int
    # Four outcomes with the earlier bot as player 0, then four with it as player 1.
    outcomes: list[int] = field(default_factory=lambda: [0] * 8)
    closest: tuple[float, int] | None = None  # a margin, and its match
    widest: tuple[float, int] | None = None
    first_forfeit: int | None = None


class GameTally:
    """Here a bot is known by its place among the game's entrants."""

    def __init__(self, database: Database, game: int) -> None:
        settings, lineup = database.settings, database.lineup
        self.name = settings.games[game]
        self.entrants = lineup.entrants[game] if lineup else []
        self._place = {bot: place for place, bot in enumerate(self.entrants)}
        self.pairs = {
            (self._place[a], self._place[b]): PairTally(place)
            for place, (a, b) in enumerate(lineup.pairs(game) if lineup else ())
        }
        self.bots = [BotTally() for _ in self.entrants]
        self.skill = SkillTable(
            len(self.bots), fit_draw_probability(*database.draws_and_rated(game))
        )
        self.matches = self.last_round = 0
        self.history: list[tuple[int, list[float]]] = []  # the ratings after some rounds
        # A chosen deal is one deal, however often it is played. Random ones are all independent.
        self._chosen = {deal: n for n, deal in enumerate(dict.fromkeys(settings.deals or ()))}
        room = _MOST_CELLS // max(len(self.pairs), 1)
        deals = len(self._chosen) or settings.rounds
        self.groups = min(max(room, _FEWEST_GROUPS), _MOST_GROUPS, deals)
        # Half points, for each group of deals and each pair: the earlier bot's, the later bot's.
        self.half_points = array("I", bytes(8 * self.groups * len(self.pairs)))
        per_round = lineup.matches_a_round() if lineup else 1
        self._step = max(1, database.last_match() // per_round // _CHECKPOINTS)

    def add(self, record: Record) -> None:
        number, round_, outcome = record.match, record.round, record.outcome
        if round_ != self.last_round:
            if self.last_round and self.last_round % self._step == 0:
                self.checkpoint()
            self.last_round = round_
        self.matches += 1
        first, second = (self._place[bot] for bot in record.players)
        swapped = first > second
        pair = self.pairs[(second, first) if swapped else (first, second)]
        pair.outcomes[4 * swapped + outcome] += 1
        group = self._chosen.get(record.deal, round_ - 1) % self.groups
        cell = 2 * (group * len(self.pairs) + pair.place)
        if outcome == DRAW:
            self.half_points[cell] += 1
            self.half_points[cell + 1] += 1
            self.skill.update(first, second, True)
        elif outcome != VOID:
            self.half_points[cell + (outcome ^ swapped)] += 2
            self.skill.update(*((second, first) if outcome else (first, second)), False)
        else:
            self.bots[first].void_matches += 1
            self.bots[second].void_matches += 1

        points0, points1 = record.totals()
        _add_play(self.bots[first], points0, *record.timings[0] or (None, None))
        _add_play(self.bots[second], points1, *record.timings[1] or (None, None))
        if record.faults:
            pair.first_forfeit = pair.first_forfeit or number
            for seat, fault in record.faults.items():
                _add_fault(self.bots[second if seat else first], fault.reason, fault.detail, number)
            return
        margin = abs(points0 - points1)
        if pair.closest is None or margin < pair.closest[0]:
            pair.closest = margin, number
        if pair.widest is None or margin > pair.widest[0]:
            pair.widest = margin, number

    @property
    def deals_played(self) -> int:
        if self._chosen:
            return min(len(self._chosen), (self.last_round + 1) // 2)
        return self.last_round

    def checkpoint(self) -> None:
        self.history.append((self.last_round, self.skill.means()))

    def results(self, bot: int, other: int, seats: tuple[int, ...] = (0, 1)) -> Results:
        """`bot`'s record against `other`, from these seats. Both lose where both were at fault."""
        wins = draws = losses = 0
        if pair := self.pairs.get((min(bot, other), max(bot, other))):
            for seat in seats:
                start = 4 * (seat ^ (bot > other))
                wins += pair.outcomes[start + seat]
                draws += pair.outcomes[start + DRAW]
                losses += pair.outcomes[start + 1 - seat] + pair.outcomes[start + VOID]
        return Results(wins, draws, losses)

    def total(self, bot: int, seats: tuple[int, ...] = (0, 1)) -> Results:
        records = (self.results(bot, other, seats) for other in range(len(self.bots)))
        return Results(*map(sum, zip(*records, strict=True)))


def tally_run(database: Database) -> list[GameTally]:
    tallies = [GameTally(database, game) for game in range(len(database.settings.games))]
    for record in database.records():
        tallies[record.game].add(record)
    for tally in tallies:
        if tally.matches:
            tally.checkpoint()
    return tallies


def _add_play(bot: BotTally, points: int, mean_time: int | None, worst_time: int | None) -> None:
    bot.card_points += points
    if mean_time is not None and worst_time is not None:
        bot.timed_matches += 1
        bot.summed_mean_time += mean_time
        if worst_time > bot.worst_time:
            bot.worst_time = worst_time


def _add_fault(bot: BotTally, reason: str, detail: str, match: int) -> None:
    bot.forfeits += 1
    if (reason, detail) not in bot.faults and len(bot.faults) >= _KINDS_OF_FAULT:
        detail = "with other messages"
    bot.faults.setdefault((reason, detail), FaultCount(reason, detail, match)).times += 1
