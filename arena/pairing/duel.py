"""Ends a duel at the match where its sequential test decides."""

from collections.abc import Iterable

from arena.ratings.sequential import UNDECIDED
from arena.referee.record import Record
from arena.store.database import Database
from arena.store.duels import half_points, stored_test


class Umpire:
    """Lets matches through in schedule order, so that no number of workers changes the verdict."""

    def __init__(self, database: Database) -> None:
        assert database.lineup is not None and database.settings.duel is not None
        self._challenger, self._bounds = database.lineup.gauntlet, database.settings.duel.bounds
        self._test = stored_test(database)
        self._early: dict[int, Record] = {}

    @property
    def has_decided(self) -> bool:
        return self._test.verdict != UNDECIDED

    def accept(self, records: Iterable[Record]) -> list[Record]:
        """Those that are now next in order, up to the deciding one."""
        self._early |= {record.match: record for record in records}
        accepted = []
        while not self.has_decided and (record := self._early.pop(self._test.matches + 1, None)):
            self._test.add(half_points(record, self._challenger))
            accepted.append(record)
        return accepted

    def standing(self) -> str:
        losses, draws, wins = self._test.counts
        lower, upper = self._bounds
        return (
            f"+{wins} ={draws} -{losses}, evidence {self._test.ratio:+.2f} "
            f"(no at {lower:+.2f}, yes at {upper:+.2f})"
        )
