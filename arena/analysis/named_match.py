"""One match with all that is needed to show it, whether it came from a run, a ladder or a file."""

from typing import NamedTuple

from arena.pairing.seeds import load_seed, match_seeds
from arena.referee.record import Record
from arena.store.database import Database


class Dice(NamedTuple):
    """What one seat's random numbers started from, and its time: enough to play as it did."""

    seat: int
    load_seed: int
    match_seed: int
    move_time: float


class NamedMatch(NamedTuple):
    game: str
    names: list[str]  # by seat
    record: Record


def named(database: Database, record: Record) -> NamedMatch:
    names = [database.entries[bot].name for bot in record.players]
    return NamedMatch(database.settings.games[record.game], names, record)


def dice_of(database: Database, record: Record, seat: int) -> Dice:
    settings, (game, names, _) = database.settings, named(database, record)
    in_match = match_seeds(settings.seed, game, record.round, *names)[seat]
    return Dice(seat, load_seed(settings.seed, names[seat]), in_match, settings.limits.move_time)
