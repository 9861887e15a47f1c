"""Copies from an earlier run every match that this one would play the same."""

from collections.abc import Callable, Iterator
from functools import lru_cache

from arena.referee.record import Record
from arena.store.database import Database
from arena.tournament.schedule import Schedule


def reusable_matches(
    earlier: Database, current: Database, schedule: Schedule, warn: Callable[[str], None]
) -> Iterator[Record]:
    """The earlier run's records, renumbered for this one."""
    assert current.lineup is not None
    if earlier.lineup is None:
        return
    if earlier.settings.limits != current.settings.limits:
        warn("Nothing is reused: the earlier run had other limits. Give the same options as then.")
        return
    bots, games = _same_bots(earlier, current, warn), _same_games(earlier, current, warn)
    # A bot that failed its trial, then or now, had or has its matches recorded unplayed.
    failed = earlier.lineup.failed_trials
    failed_now = current.lineup.failed_trials
    deal_of = lru_cache(maxsize=len(games) + 1)(schedule.deal)
    for record in earlier.records(last=current.settings.rounds * earlier.lineup.matches_a_round()):
        game = games.get(record.game)
        first, second = bots.get(record.player0), bots.get(record.player1)
        if game is None or first is None or second is None:
            continue
        place = schedule.places.get((game, min(first, second), max(first, second)))
        if (
            place
            and record.deal == deal_of(game, record.round)
            and failed.get((record.game, record.player0)) == failed_now.get((game, first))
            and failed.get((record.game, record.player1)) == failed_now.get((game, second))
        ):
            number = (record.round - 1) * schedule.per_round + place
            yield Record(number, game, record.round, record.deal, first, second, *record[6:])


def _same_bots(earlier: Database, current: Database, warn: Callable[[str], None]) -> dict[int, int]:
    """A bot's name counts as well as its code, since its seeds come from it."""
    places = {entry.name: (place, entry) for place, entry in enumerate(earlier.entries)}
    same = {}
    for place, entry in enumerate(current.entries):
        if entry.name in places:
            old_place, old = places[entry.name]
            if old.digest == entry.digest:
                same[old_place] = place
            else:
                warn(f"{entry.name} has changed, and its author may have seen these deals.")
    return same


def _same_games(
    earlier: Database, current: Database, warn: Callable[[str], None]
) -> dict[int, int]:
    same = {}
    for place, name in enumerate(current.settings.games):
        if name in earlier.settings.games:
            if earlier.provenance["games"][name] == current.provenance["games"][name]:
                same[earlier.settings.games.index(name)] = place
            else:
                warn(f"The game {name} has changed, so its matches are played again.")
    return same
