"""One pass over a run's matches, in memory that hardly grows with them."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress
from math import comb, inf
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena.games.registry import SACKSONS
from arena.ratings.fitting import Floats, Ints, comparison_weight
from arena.ratings.repeats import fingerprint
from arena.ratings.scores import Scores, mean_scores
from arena.referee.record import VOID
from arena.report.analysis.pairs import DRAWN, LOST, WON, Comparisons, Page, Pairs, Results
from arena.sandbox.limits import Fault
from arena.store.database import Database
from arena.store.settings import has_every_table

_RESULTS = np.array([[WON, LOST, DRAWN, VOID], [LOST, WON, DRAWN, VOID]])  # by side, outcome
_KINDS_OF_FAULT = 5
_MOST_CHECKPOINTS = 60
# Deals are pooled into groups for the bootstrap. Groups of independent deals are independent too.
_MOST_GROUPS, _FEWEST_GROUPS, _MOST_CELLS = 500, 30, 300_000


@dataclass(slots=True)
class FaultCount:
    reason: str
    detail: str
    first_match: int
    times: int = 0


class BotTally(NamedTuple):
    by_seat: list[Results]  # both lose where both were at fault
    void: int  # such comparisons
    scored: float
    faults: list[FaultCount]
    typical_time: float | None  # CPU microseconds for a move; None if it never made one
    worst_time: float

    @property
    def results(self) -> Results:
        return Results(*map(sum, zip(*self.by_seat, strict=True)))

    @property
    def forfeits(self) -> int:
        return sum(fault.times for fault in self.faults)


class GameTally:
    def __init__(self, database: Database, game: int, rounds: int, by_score: bool) -> None:
        """`rounds` is the highest that any of the run's matches has."""
        settings, lineup = database.settings, database.lineup
        self.name = settings.games[game]
        self.entrants = lineup.entrants[game] if lineup else []
        bots, seats = len(self.entrants), settings.seats
        # At a larger table, even a gauntlet's rivals meet each other.
        possible = lineup.most_pairs(game) if lineup and seats == 2 else comb(bots, 2)
        # With those that link the field's parts.
        most_pairs = min(possible, database.count() * comb(seats, 2)) + bots
        # Whether the tables were drawn by lot. A gauntlet is uneven on purpose.
        self.is_drawn = not (settings.gauntlets or has_every_table(bots, 0, seats))
        self.pairs = Pairs(bots, most_pairs, by_score or self.is_drawn)
        self.matches = self.forfeited = self.last_round = self.first_round_matches = 0
        self._seats, self.one_start = seats, settings.has_one_start(game)
        self._round_ends = np.zeros(rounds + 1, np.uint32)
        self._rounds_a_deal = settings.rounds_a_deal
        # A chosen deal is one deal, however often it is played. Random ones are all independent.
        chosen = () if self.one_start else settings.deals or ()
        self._chosen = {deal: n for n, deal in enumerate(dict.fromkeys(chosen))}
        # In Sackson's games, a deal's second round is not its first again.
        is_reused = rounds > (2 * len(self._chosen) if self.name in SACKSONS else 1)
        self._may_repeat = self.one_start or bool(self._chosen and is_reused)
        self._first_groups: dict[int, int] = {}  # by fingerprint
        self._distinct = np.zeros(most_pairs * self.one_start)  # of each pair's rated comparisons
        room = _MOST_CELLS // max(possible, 1)
        groups = min(max(room, _FEWEST_GROUPS), _MOST_GROUPS, len(self._chosen) or rounds)
        # For each pair and each group of deals: the lower bot's half points, the higher bot's.
        self._half_points = np.zeros((most_pairs, groups, 2), np.uint32)
        # For each bot and group: its totals and its matches, if played out, its own forfeits, and
        # how many of all those were distinct.
        self._scores = np.zeros((4, bots, groups))
        self._lowest, self._highest = inf, -inf
        checkpoints = min(_MOST_CHECKPOINTS, max(_MOST_CELLS // max(most_pairs, 1), 1))
        self.rounds_a_checkpoint = -(-rounds // checkpoints)
        # The lower bot's wins, draws and losses, between one checkpoint and the next.
        self._stretches = np.zeros((checkpoints, most_pairs, 3), np.uint32)
        self._outcomes = np.zeros((bots, seats, 4), np.int64)  # by bot, place and result, or VOID
        self._scored, self._timed, self._mean_times, self._worst_times = np.zeros((4, bots))
        self._faults: list[dict[tuple[str, str], FaultCount]] = [{} for _ in self.entrants]

    @property
    def half_points(self) -> NDArray[np.uint32]:
        return self._half_points[: self.pairs.count]

    @property
    def distinct(self) -> int:
        """The matches that are not another again, on one start or on a chosen deal."""
        return len(self._first_groups) if self._may_repeat else self.matches

    @property
    def worth(self) -> Floats:
        """Of one of each pair's comparisons, as evidence.

        Repeats on one start keep their share of a pair's record, since to drop them would favour
        a bot's rare lines over its usual one. But the record weighs only what its distinct ones do.
        """
        worth = np.full(self.pairs.count, comparison_weight(self._seats))
        if self.one_start:
            worth *= self._distinct[: len(worth)] / np.maximum(self.pairs.rated.sum(axis=1), 1)
        return worth

    @property
    def times_each_deal(self) -> float:
        """A chosen deal is evidence once: many bots would only repeat themselves on it."""
        if not (self._chosen and self.matches):
            return 1
        return self.last_round / min(len(self._chosen), (self.last_round + 1) // 2)

    @property
    def telling_rounds(self) -> int | None:
        """Those that did not repeat a chosen deal. None if more may well tell nothing."""
        if self.one_start and self.distinct < self.matches:
            return None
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
        """A forfeit scores the lowest total that anyone made, and is nothing to the others."""
        sums, matches, forfeits, distinct = self._scores
        seen = (self._lowest, self._highest) if matches.any() else (0, 0)
        draw = self.pairs.luck_of_the_draw(self._seats) if self.is_drawn else 0.0
        return mean_scores(
            sums + forfeits * seen[0], matches + forfeits, seen, seed, distinct, draw
        )

    def bot(self, bot: int) -> BotTally:
        counts = self._outcomes[bot].tolist()
        scored, timed = float(self._scored[bot]), self._timed[bot]
        return BotTally(
            by_seat=[Results(won, drawn, lost + void) for won, drawn, lost, void in counts],
            void=int(self._outcomes[bot, :, VOID].sum()),
            scored=int(scored) if scored.is_integer() else round(scored, 2),
            faults=list(self._faults[bot].values()),
            typical_time=1e6 * self._mean_times[bot] / timed if timed else None,
            worst_time=1e6 * self._worst_times[bot],
        )

    def add(self, page: Page, database: Database) -> None:
        rounds = page.table["round"].astype(np.intp)
        self.matches += len(rounds)
        self.first_round_matches += int((rounds == 1).sum())
        np.maximum.at(self._round_ends, rounds, page.numbers.astype(np.uint32))
        self.last_round = int(rounds[-1])

        deals = (
            np.array([self._chosen.get(deal, 0) for deal in page.deals])
            if self._chosen
            else (rounds - 1) // self._rounds_a_deal
        )
        groups = first_groups = deals % self._half_points.shape[1]
        is_new = np.ones(len(rounds), bool)
        if self._may_repeat:
            repeats = self._note_repeats(page, groups, database)
            if self.one_start:  # a chosen deal is one group already
                is_new, first_groups = repeats
        at_fault = page.at_fault()
        self._add_comparisons(page, page.comparisons(at_fault), rounds, first_groups, is_new)
        for seat in range(self._seats):
            self._add_seat(seat, page.players[:, seat], page.table)
            cells = page.players[:, seat] * self._half_points.shape[1] + groups
            self._add_scores(seat, cells, page.table, at_fault[:, seat], is_new)
        forfeited = page.table["forfeited"]
        self.forfeited += len(page.faults)
        for number, players, faults in zip(
            page.numbers[forfeited].tolist(),
            page.players[forfeited].tolist(),
            page.faults,
            strict=True,
        ):
            # A bot forfeits a match once, in however many seats.
            for bot, fault in {players[seat]: fault for seat, fault in faults.items()}.items():
                self._add_fault(bot, fault, number)

    def _note_repeats(
        self, page: Page, groups: Ints, database: Database
    ) -> tuple[NDArray[np.bool_], Ints]:
        """Whether each match is new, and the group in which its moves first came."""
        game, seen = int(page.table["game"][0]), self._first_groups
        records = database.records(int(page.numbers[0]), int(page.numbers[-1]))
        ours = (record for record in records if record.game == game)
        is_new, first_groups = [], []
        for record, group in zip(ours, groups.tolist(), strict=True):
            key = hash((fingerprint(record), self._chosen.get(record.deal)))
            is_new.append(key not in seen)
            first_groups.append(seen.setdefault(key, group))
        return np.array(is_new), np.array(first_groups)

    def _add_comparisons(
        self, page: Page, compared: Comparisons, rounds: Ints, groups: Ints, is_new: NDArray[Any]
    ) -> None:
        """A repeat is in the group of its first time, so that the two rise and fall together."""
        rows, taken = self.pairs.add(page, compared)
        at = compared.at[compared.outcomes != VOID]
        stretches = (rounds[at] - 1) // self.rounds_a_checkpoint
        cells = 3 * (stretches * self._stretches.shape[1] + rows) + 2 - taken
        np.add.at(self._stretches.reshape(-1), cells, np.uint32(1))
        cells = 2 * (rows * self._half_points.shape[1] + groups[at])
        np.add.at(self._half_points.reshape(-1), cells, taken.astype(np.uint32))
        np.add.at(self._half_points.reshape(-1), cells + 1, (2 - taken).astype(np.uint32))
        if self.one_start:
            np.add.at(self._distinct, rows[is_new[at]], 1.0)
        counts = self._outcomes.reshape(-1)
        for bots, places, results in zip(compared.bots, compared.places, _RESULTS, strict=True):
            cells = 4 * (bots * self._seats + places) + results[compared.outcomes]
            counts += np.bincount(cells, minlength=len(counts))

    def _add_seat(self, seat: int, bots: Ints, table: NDArray[Any]) -> None:
        size = len(self.entrants)
        self._scored += np.bincount(bots, table["totals"][:, seat], size)
        mean, worst = table["seconds"][:, seat].astype(float).T
        timed = ~np.isnan(mean + worst)
        self._timed += np.bincount(bots[timed], minlength=size)
        self._mean_times += np.bincount(bots[timed], mean[timed], size)
        np.maximum.at(self._worst_times, bots[timed], worst[timed])

    def _add_scores(
        self,
        seat: int,
        cells: Ints,
        table: NDArray[Any],
        at_fault: NDArray[np.bool_],
        is_new: NDArray[np.bool_],
    ) -> None:
        whole = ~table["forfeited"]
        sums, matches, forfeits, distinct = self._scores.reshape(4, -1)
        totals = table["totals"][whole, seat].astype(float)
        np.add.at(sums, cells[whole], totals)
        np.add.at(matches, cells[whole], 1.0)
        np.add.at(forfeits, cells[at_fault], 1.0)
        np.add.at(distinct, cells[(whole | at_fault) & is_new], 1.0)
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


def tally_run(database: Database, *, by_score: bool = False) -> list[GameTally]:
    """It reads every match, so it also proves the file whole."""
    last = database.last_ranked()
    rounds = next((record.round for record in database.records(last, last)), 1)
    games = range(len(database.settings.games))
    tallies = [GameTally(database, game, rounds, by_score) for game in games]
    for game, page in pages_by_game(database):
        tallies[game].add(page, database)
    return tallies
