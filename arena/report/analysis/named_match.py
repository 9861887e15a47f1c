"""One match with all that is needed to show it, whether it came from a run, a ladder or a file."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple

from arena.pairing.seeds import load_seed, match_seeds
from arena.referee.journal import Printed
from arena.referee.record import Record
from arena.store.database import Database
from arena.store.logs import read_print_log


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
    prints: Mapping[int, list[Printed]] = MappingProxyType({})  # of the seats that may be seen
    params: tuple[str, ...] = ("", "")  # by seat, the values that were set, as in an Entry

    def printed(self, hand: int, move: int) -> list[tuple[str, str]]:
        """Who printed what, when asked for this move."""
        return [
            (self.names[seat], each.text.rstrip())
            for seat, prints in self.prints.items()
            for each in prints
            if (each.hand, each.move) == (hand, move) and each.text.strip()
        ]


def named(database: Database, record: Record) -> NamedMatch:
    first, second = (database.entries[bot] for bot in record.players)
    game, params = database.settings.games[record.game], (first.params, second.params)
    return NamedMatch(game, [first.name, second.name], record, params=params)


def with_prints(database: Database, match: NamedMatch) -> NamedMatch:
    """Of both seats, so it is for the run's owner alone."""
    logs = (read_print_log(database.folder, database.entries[bot]) for bot in match.record.players)
    return match._replace(
        prints={seat: log.of(match.record.match) for seat, log in enumerate(logs)}
    )


def dice_of(database: Database, record: Record, seat: int) -> Dice:
    settings, (game, names, *_) = database.settings, named(database, record)
    in_match = match_seeds(settings.seed, game, record.round, *names)[seat]
    return Dice(seat, load_seed(settings.seed, names[seat]), in_match, settings.limits.move_time)
