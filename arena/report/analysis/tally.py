"""One pass over a run's matches, in memory that hardly grows with them, and each pair's record."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress
from math import inf
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena.ratings.fitting import Floats, Ints
from arena.ratings.scores import Scores, mean_scores
from arena.referee.record import DRAW, VOID
from arena.sandbox.limits import Fault
from arena.store.database import Database

_WON, _DRAWN, _LOST = range(3)
_CLOSEST, _WIDEST_FOR_LOWER, _WIDEST_FOR_HIGHER, _FIRST_FORFEIT = range(4)
_KINDS_OF_FAULT = 5
_MOST_CHECKPOINTS = 60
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


class Examples(NamedTuple):
    """Match numbers, from one bot's side; 0 where there is none. Of equals, the earliest."""

    closest: int = 0
    widest_win: int = 0
    widest_loss: int = 0
    first_forfeit: int = 0


class Pairs:
    """A pair's row is given to it when it first meets. Its bots are kept with the lower first."""

    def __init__(self, bots: int, most: int) -> None:
        self.count = 0
        self._row_of = np.zeros((bots, bots), np.int32)  # one more than the row; 0 for none
        self._bots = np.zeros((most, 2), np.int32)
        self._results = np.zeros((most, 3), np.int32)  # the lower bot's, without void matches
        self._void = np.zeros(most, np.int32)
        self._examples = np.zeros((4, most), np.uint32)
        self._merits = np.zeros((4, most), np.float32)

    @property
    def bots(self) -> Ints:
        return self._bots[: self.count].astype(np.intp)

    @property
    def rated(self) -> NDArray[np.int32]:
        """The lower bot's wins, draws and losses, in a row for each pair."""
        return self._results[: self.count]

    def rows_for(self, lower: Ints, higher: Ints) -> Ints:
        new = self._row_of[lower, higher] == 0
        keys = np.unique(lower[new] * len(self._row_of) + higher[new])
        first, second = np.divmod(keys, len(self._row_of))
        rows = np.arange(self.count, self.count + len(keys))
        self._bots[rows, 0], self._bots[rows, 1] = first, second
        self._row_of[first, second] = rows + 1
        self.count += len(keys)
        return self._row_of[lower, higher].astype(np.intp) - 1

    def add(self, numbers: Ints, players: Ints, table: NDArray[Any]) -> tuple[Ints, Ints]:
        """Returns each rated match's pair, and the half points that the lower bot took."""
        rows = self.rows_for(players.min(axis=1), players.max(axis=1))
        outcomes, forfeited = table["outcomes"][:, 0], table["forfeited"]
        lower_won = outcomes == players.argmin(axis=1)
        results = np.where(outcomes == DRAW, _DRAWN, np.where(lower_won, _WON, _LOST))
        rated = outcomes != VOID
        np.add.at(self._results.reshape(-1), 3 * rows[rated] + results[rated], np.int32(1))
        np.add.at(self._void, rows[~rated], np.int32(1))

        margins = np.abs(table["totals"][:, 0] - table["totals"][:, 1])
        for kind, eligible, merits in (
            (_CLOSEST, ~forfeited, -margins),
            (_WIDEST_FOR_LOWER, ~forfeited & (results == _WON), margins),
            (_WIDEST_FOR_HIGHER, ~forfeited & (results == _LOST), margins),
            (_FIRST_FORFEIT, forfeited, np.zeros_like(margins)),
        ):
            self._keep_best(kind, rows[eligible], numbers[eligible], merits[eligible])
        return rows[rated], _LOST - results[rated]

    def results(self, bot: int, other: int) -> Results:
        """`bot`'s record against `other`. Both lose where both were at fault."""
        if (row := self._row(bot, other)) < 0:
            return Results()
        wins, draws, losses = self._results[row, :: 1 if bot < other else -1].tolist()
        return Results(wins, draws, losses + int(self._void[row]))

    def every_record(self) -> Iterator[tuple[int, int, Results]]:
        """Each bot's against each that it has met, in order of the two."""
        met = self.bots[(self.rated.sum(axis=1) + self._void[: self.count]) > 0]
        for bot, other in sorted([*met.tolist(), *met[:, ::-1].tolist()]):
            yield bot, other, self.results(bot, other)

    def examples(self, bot: int, other: int) -> Examples:
        if (row := self._row(bot, other)) < 0:
            return Examples()
        closest, for_lower, for_higher, forfeit = self._examples[:, row].tolist()
        widest = (for_lower, for_higher) if bot < other else (for_higher, for_lower)
        return Examples(closest, *widest, forfeit)

    def _row(self, bot: int, other: int) -> int:
        return int(self._row_of[min(bot, other), max(bot, other)]) - 1

    def _keep_best(self, kind: int, rows: Ints, numbers: Ints, merits: NDArray[Any]) -> None:
        examples, best = self._examples[kind], self._merits[kind]
        better = np.flatnonzero((examples[rows] == 0) | (merits > best[rows]))
        ranked = better[np.argsort(-merits[better], kind="stable")]
        improved, first = np.unique(rows[ranked], return_index=True)
        examples[improved], best[improved] = numbers[ranked[first]], merits[ranked[first]]


@dataclass(slots=True)
class FaultCount:
    reason: str
    detail: str
    first_match: int
    times: int = 0


class BotTally(NamedTuple):
    by_seat: tuple[Results, Results]  # both lose where both were at fault
    void_matches: int
    card_points: float
    faults: list[FaultCount]
    typical_time: float | None  # CPU microseconds for a move; None if it never made one
    worst_time: float

    @property
    def results(self) -> Results:
        return self.by_seat[0].plus(self.by_seat[1])

    @property
    def forfeits(self) -> int:
        return sum(fault.times for fault in self.faults)


class Page(NamedTuple):
    """Some of one game's matches. A bot is known by its place among that game's entrants."""

    numbers: Ints
    players: Ints
    table: NDArray[Any]
    faults: list[dict[int, Fault]]
    deals: list[str]


class GameTally:
    def __init__(self, database: Database, game: int, rounds: int) -> None:
        """`rounds` is the highest that any of the run's matches has."""
        settings, lineup = database.settings, database.lineup
        self.name = settings.games[game]
        self.entrants = lineup.entrants[game] if lineup else []
        bots, possible = len(self.entrants), lineup.most_pairs(game) if lineup else 0
        most_pairs = min(possible, database.count()) + bots  # with those that link its parts
        self.pairs = Pairs(bots, most_pairs)
        self.matches = self.last_round = self.first_round_matches = 0
        self._round_ends = np.zeros(rounds + 1, np.uint32)
        self._rounds_a_deal = settings.rounds_a_deal
        # A chosen deal is one deal, however often it is played. Random ones are all independent.
        self._chosen = {deal: n for n, deal in enumerate(dict.fromkeys(settings.deals or ()))}
        room = _MOST_CELLS // max(possible, 1)
        groups = min(max(room, _FEWEST_GROUPS), _MOST_GROUPS, len(self._chosen) or rounds)
        # For each pair and each group of deals: the lower bot's half points, the higher bot's.
        self._half_points = np.zeros((most_pairs, groups, 2), np.uint32)
        # For each bot and group: its totals and its matches, if played out, and its own forfeits.
        self._scores = np.zeros((3, bots, groups))
        self._lowest, self._highest = inf, -inf
        checkpoints = min(_MOST_CHECKPOINTS, max(_MOST_CELLS // max(most_pairs, 1), 1))
        self.rounds_a_checkpoint = -(-rounds // checkpoints)
        # The lower bot's wins, draws and losses, between one checkpoint and the next.
        self._stretches = np.zeros((checkpoints, most_pairs, 3), np.uint32)
        self._outcomes = np.zeros((bots, 2, 4), np.int64)  # by bot, seat and outcome
        self._card_points, self._timed, self._mean_times, self._worst_times = np.zeros((4, bots))
        self._faults: list[dict[tuple[str, str], FaultCount]] = [{} for _ in self.entrants]

    @property
    def half_points(self) -> NDArray[np.uint32]:
        return self._half_points[: self.pairs.count]

    @property
    def times_each_deal(self) -> float:
        """A chosen deal is evidence once: many bots would only repeat themselves on it."""
        if not (self._chosen and self.matches):
            return 1
        return self.last_round / min(len(self._chosen), (self.last_round + 1) // 2)

    @property
    def telling_rounds(self) -> int:
        """Those that did not repeat a chosen deal."""
        return min(self.last_round, 2 * len(self._chosen)) if self._chosen else self.last_round

    def numbers_around(self, round_: int) -> tuple[int, int]:
        """Two match numbers, between which lie all of this game's matches in the round."""
        return int(self._round_ends[:round_].max()) + 1, int(self._round_ends[round_])

    def records_so_far(self) -> Iterator[tuple[int, Floats]]:
        """At each checkpoint: its round, and each pair's wins, draws and losses up to then."""
        records = np.zeros((self.pairs.count, 3))
        for number, stretch in enumerate(self._stretches[:, : self.pairs.count], 1):
            if stretch.any():
                records = records + stretch
                yield min(number * self.rounds_a_checkpoint, self.last_round), records

    def scores(self, seed: int) -> Scores:
        """A forfeit scores the lowest total that anyone made, and is nothing to the opponent."""
        sums, matches, forfeits = self._scores
        seen = (self._lowest, self._highest) if matches.any() else (0, 0)
        return mean_scores(sums + forfeits * seen[0], matches + forfeits, seen, seed)

    def bot(self, bot: int) -> BotTally:
        first, second = (
            Results(counts[seat], counts[DRAW], counts[1 - seat] + counts[VOID])
            for seat, counts in enumerate(self._outcomes[bot].tolist())
        )
        points, timed = float(self._card_points[bot]), self._timed[bot]
        return BotTally(
            by_seat=(first, second),
            void_matches=int(self._outcomes[bot, :, VOID].sum()),
            card_points=int(points) if points.is_integer() else round(points, 2),
            faults=list(self._faults[bot].values()),
            typical_time=1e6 * self._mean_times[bot] / timed if timed else None,
            worst_time=1e6 * self._worst_times[bot],
        )

    def add(self, page: Page) -> None:
        rounds = page.table["round"].astype(np.intp)
        self.matches += len(rounds)
        self.first_round_matches += int((rounds == 1).sum())
        np.maximum.at(self._round_ends, rounds, page.numbers.astype(np.uint32))
        self.last_round = int(rounds[-1])

        rows, taken = self.pairs.add(page.numbers, page.players, page.table)
        deals = (
            np.array([self._chosen.get(deal, 0) for deal in page.deals])
            if self._chosen
            else (rounds - 1) // self._rounds_a_deal
        )
        groups, rated = self._half_points.shape[1], page.table["outcomes"][:, 0] != VOID
        stretches = (rounds[rated] - 1) // self.rounds_a_checkpoint
        cells = 3 * (stretches * self._stretches.shape[1] + rows) + 2 - taken
        np.add.at(self._stretches.reshape(-1), cells, np.uint32(1))
        cells = 2 * (rows * groups + deals[rated] % groups)
        np.add.at(self._half_points.reshape(-1), cells, taken.astype(np.uint32))
        np.add.at(self._half_points.reshape(-1), cells + 1, (2 - taken).astype(np.uint32))
        for seat in (0, 1):
            self._add_seat(seat, page.players[:, seat], page.table)
            self._add_scores(seat, page.players[:, seat] * groups + deals % groups, page.table)
        forfeited = page.table["forfeited"]
        for number, players, faults in zip(
            page.numbers[forfeited].tolist(),
            page.players[forfeited].tolist(),
            page.faults,
            strict=True,
        ):
            for seat, fault in faults.items():
                self._add_fault(players[seat], fault, number)

    def _add_seat(self, seat: int, bots: Ints, table: NDArray[Any]) -> None:
        size = len(self.entrants)
        counts = np.bincount(4 * bots + table["outcomes"][:, 0], minlength=4 * size)
        self._outcomes[:, seat] += counts.reshape(size, 4)
        self._card_points += np.bincount(bots, table["totals"][:, seat], size)
        mean, worst = table["seconds"][:, seat].astype(float).T
        timed = ~np.isnan(mean + worst)
        self._timed += np.bincount(bots[timed], minlength=size)
        self._mean_times += np.bincount(bots[timed], mean[timed], size)
        np.maximum.at(self._worst_times, bots[timed], worst[timed])

    def _add_scores(self, seat: int, cells: Ints, table: NDArray[Any]) -> None:
        whole, (sums, matches, forfeits) = ~table["forfeited"], self._scores.reshape(3, -1)
        totals = table["totals"][whole, seat].astype(float)
        np.add.at(sums, cells[whole], totals)
        np.add.at(matches, cells[whole], 1.0)
        np.add.at(forfeits, cells[~whole & (table["outcomes"][:, 0] != seat)], 1.0)
        self._lowest = totals.min(initial=self._lowest)
        self._highest = totals.max(initial=self._highest)

    def _add_fault(self, bot: int, fault: Fault, match: int) -> None:
        kinds, kind = self._faults[bot], (fault.reason, fault.detail)
        if kind not in kinds and len(kinds) >= _KINDS_OF_FAULT:
            kind = fault.reason, "with other messages"
        if kind not in kinds:
            kinds[kind] = FaultCount(*kind, match)
        kinds[kind].times += 1


def pages_by_game(database: Database) -> Iterator[tuple[int, Page]]:
    entrants, last = database.lineup.entrants if database.lineup else [], database.last_ranked()
    places = np.zeros((len(entrants), len(database.entries)), np.intp)
    for game, bots in enumerate(entrants):
        places[game, bots] = range(len(bots))
    for numbers, table, faults, deals in database.outlines(
        with_deals=bool(database.settings.deals)
    ):
        for game in np.unique(table["game"][numbers <= last]).tolist():
            ours = (table["game"] == game) & (numbers <= last)
            own_faults = list(compress(faults, ours[table["forfeited"]]))
            part = table[ours]
            players = places[game][part["players"]]
            yield game, Page(numbers[ours], players, part, own_faults, list(compress(deals, ours)))


def tally_run(database: Database) -> list[GameTally]:
    """It reads every match, so it also proves the file whole."""
    last = database.last_ranked()
    rounds = next((record.round for record in database.records(last, last)), 1)
    tallies = [GameTally(database, game, rounds) for game in range(len(database.settings.games))]
    for game, page in pages_by_game(database):
        tallies[game].add(page)
    return tallies
