"""A stored duel's sequential test. The verdict is never stored: the matches imply it."""

from arena.ratings.sequential import SequentialTest
from arena.referee.record import DRAW, VOID, Record
from arena.store.database import Database


def half_points(record: Record, bot: int | None) -> int | None:
    if record.outcome == VOID:
        return None
    return 1 if record.outcome == DRAW else 2 * (record.players[record.outcome] == bot)


def stored_test(database: Database) -> SequentialTest:
    assert database.settings.duel is not None
    test = SequentialTest(database.settings.duel)
    if database.lineup:
        for record in database.records():
            test.add(half_points(record, database.lineup.gauntlet))
    return test
