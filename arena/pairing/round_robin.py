"""Every table plays every deal. A gauntlet has fewer tables, and a duel stops when it knows."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from operator import itemgetter

from arena.pairing.interface import Meeting, Pairing
from arena.pairing.seating import STRETCH, Table, filled, orders, tables
from arena.pairing.seeds import derive
from arena.ratings.repeats import fingerprint
from arena.ratings.sequential import UNDECIDED, SequentialTest
from arena.referee.record import Record
from arena.store.settings import SCORE, Lineup, Settings, has_every_table


class RoundRobin(Pairing):
    """Matches are numbered by round, then by game, then by table. Its order changes by round."""

    def __init__(self, settings: Settings, lineup: Lineup, names: Sequence[str]) -> None:
        self._settings, self._names = settings, names
        self._size = lineup.round_size(settings)
        self.rounds, self.planned = settings.rounds, settings.rounds * self._size
        self._round = 0
        self._orders = [itemgetter(*order) for order in orders(settings.seats)]
        self._fields = [
            (game, bots, lineup.runners(game)) for game, bots in enumerate(lineup.entrants) if bots
        ]
        if not all(
            has_every_table(len(b), len(r), settings.bots_a_table) for _, b, r in self._fields
        ):
            self.stretch = STRETCH

    def restore(self, stored: Iterable[Record], first_missing: int) -> None:
        self._round = (first_missing - 1) // self._size

    def next_round(self) -> list[Meeting]:
        return [meeting for [meeting] in self.next_block(1)]

    def next_block(self, rounds: int) -> Iterator[list[Meeting]]:
        """A table at a time, since a large field's block would not fit in memory."""
        block = range(self._round + 1, min(self._round + rounds, self.rounds) + 1)
        self._round += len(block)
        stretches = groupby(block, lambda round_: (round_ - 1) // self.stretch)
        return (each for number, part in stretches for each in self._meetings(number, list(part)))

    def _meetings(self, stretch: int, rounds: list[int]) -> Iterator[list[Meeting]]:
        seed, seats = self._settings.seed, self._settings.seats
        lots = [derive(seed, "tables", stretch, name) for name in self._names]
        seated = (
            (game, filled(table, runners, seats))
            for game, bots, runners in self._fields
            for table in tables(bots, runners, self._settings.bots_a_table, lots)
        )
        size, turned = self._size, self._orders
        for place, (game, table) in enumerate(seated, 1):
            first = self._first_order(table)
            yield [
                Meeting(
                    (round_ - 1) * size + place,
                    game,
                    round_,
                    turned[(first + round_ - 1) % len(turned)](table),
                )
                for round_ in rounds
            ]

    def _first_order(self, table: Table) -> int:
        """The start of a set of orders, by lot, so that a short run favours no name."""
        if len(table) == len(self._orders):  # there is only one
            return 0
        names = [self._names[bot] for bot in table]
        return len(table) * derive(self._settings.seed, "order", *names) % len(self._orders)


class Duel(RoundRobin):
    """Lets matches through in their order, so that no number of workers changes the verdict."""

    def __init__(self, settings: Settings, lineup: Lineup, names: Sequence[str]) -> None:
        super().__init__(settings, lineup, names)
        assert settings.duel is not None
        self._challenger, self._bounds = lineup.gauntlets[0], settings.duel.bounds
        self._test = SequentialTest(settings.duel, by_score=settings.by == SCORE)
        self._one_start = settings.has_one_start(0)
        self._early: dict[int, Record] = {}

    def restore(self, stored: Iterable[Record], first_missing: int) -> None:
        super().restore(stored, first_missing)
        for record in stored:
            self.accept([record])

    def accept(self, records: list[Record]) -> list[Record]:
        self._early |= {record.match: record for record in records}
        accepted, test = [], self._test
        while test.verdict == UNDECIDED and (record := self._early.pop(test.matches + 1, None)):
            moves = fingerprint(record) if self._one_start else None
            test.add(record.half_points(self._challenger), record.margin(self._challenger), moves)
            accepted.append(record)
        if test.verdict != UNDECIDED:
            self.rounds = self.planned = test.matches
        return accepted

    def status(self) -> str:
        losses, draws, wins = self._test.counts
        lower, upper = self._bounds
        test = self._test
        distinct = f", {test.distinct:,} distinct" * (test.distinct < test.matches)
        return (
            f"+{wins} ={draws} -{losses}, evidence {self._test.ratio:+.2f} "
            f"(no at {lower:+.2f}, yes at {upper:+.2f}){distinct}"
        )
