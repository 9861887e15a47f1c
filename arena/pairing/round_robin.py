"""Every pair meets on every deal. A gauntlet has fewer pairs, and a duel stops when it knows."""

from collections.abc import Iterable, Iterator

from arena.pairing.interface import Meeting, Pairing
from arena.ratings.sequential import UNDECIDED, SequentialTest
from arena.referee.record import Record
from arena.store.settings import ROUND_ROBIN, SCORE, Lineup, Settings


class RoundRobin(Pairing):
    """Matches are numbered by round, then by game, then by pair. Seats alternate by round."""

    def __init__(self, settings: Settings, lineup: Lineup) -> None:
        self._lineup, self._size = lineup, lineup.round_size(ROUND_ROBIN)
        self.rounds, self.planned = settings.rounds, settings.rounds * self._size
        self._round = 0

    def restore(self, stored: Iterable[Record], first_missing: int) -> None:
        self._round = (first_missing - 1) // self._size

    def next_round(self) -> list[Meeting]:
        return [meeting for [meeting] in self.next_block(1)]

    def next_block(self, rounds: int) -> Iterator[list[Meeting]]:
        """A pair at a time, since a large field's block would not fit in memory."""
        block = range(self._round + 1, min(self._round + rounds, self.rounds) + 1)
        self._round += len(block)
        games, size = range(len(self._lineup.entrants) if block else 0), self._size
        pairs = ((game, *pair) for game in games for pair in self._lineup.pairs(game))
        return (
            [
                Meeting((round_ - 1) * size + place, game, round_, (a, b))
                if round_ % 2
                else Meeting((round_ - 1) * size + place, game, round_, (b, a))
                for round_ in block
            ]
            for place, (game, a, b) in enumerate(pairs, 1)
        )


class Duel(RoundRobin):
    """Lets matches through in their order, so that no number of workers changes the verdict."""

    def __init__(self, settings: Settings, lineup: Lineup) -> None:
        super().__init__(settings, lineup)
        assert settings.duel is not None
        self._challenger, self._bounds = lineup.gauntlets[0], settings.duel.bounds
        self._test = SequentialTest(settings.duel, by_score=settings.by == SCORE)
        self._early: dict[int, Record] = {}

    def restore(self, stored: Iterable[Record], first_missing: int) -> None:
        super().restore(stored, first_missing)
        for record in stored:
            self.accept([record])

    def accept(self, records: list[Record]) -> list[Record]:
        self._early |= {record.match: record for record in records}
        accepted, test = [], self._test
        while test.verdict == UNDECIDED and (record := self._early.pop(test.matches + 1, None)):
            test.add(record.half_points(self._challenger), record.margin(self._challenger))
            accepted.append(record)
        if test.verdict != UNDECIDED:
            self.rounds = self.planned = test.matches
        return accepted

    def status(self) -> str:
        losses, draws, wins = self._test.counts
        lower, upper = self._bounds
        return (
            f"+{wins} ={draws} -{losses}, evidence {self._test.ratio:+.2f} "
            f"(no at {lower:+.2f}, yes at {upper:+.2f})"
        )
