"""Copies from an earlier run every match that this one would play the same."""

import os
from collections.abc import Callable, Iterator
from dataclasses import asdict
from itertools import groupby
from operator import attrgetter

from arena.entries.entry import Entry
from arena.entries.versions import is_same
from arena.pairing.choice import pairing_for
from arena.pairing.interface import Meeting
from arena.pairing.seeds import Dealer
from arena.referee.record import Record
from arena.store.database import Database
from arena.store.settings import Settings
from arena.tournament.provenance import warn_of_other_versions
from arena.tournament.vouching import vouch_for


def reusable_matches(
    earlier: Database, current: Database, warn: Callable[[str], None]
) -> Iterator[Record]:
    """The earlier run's records, renumbered for this one.

    This run's pairing is played through with the earlier run as its only referee.
    """
    assert current.lineup is not None
    if options := list(_other_options(earlier.settings, current.settings)):
        warn(f"Nothing is reused: the earlier run had {', '.join(options)}.")
        return
    warn_of_other_versions(earlier, warn)
    bots, games = _same_bots(earlier, current, warn), _same_games(earlier, current, warn)
    pairing = pairing_for(current.settings, current.lineup)
    dealer = Dealer(current.settings, current.entries)
    # A bot that failed its trial, then or now, had or has its matches recorded unplayed.
    failed_then = earlier.lineup.failed_trials if earlier.lineup else {}
    failed_now = current.lineup.failed_trials

    meetings = pairing.next_round()
    for round_, records in groupby(earlier.records(), attrgetter("round")):
        while meetings and meetings[0].round < round_:
            meetings = pairing.next_round()
        if not meetings:
            break
        wanted: dict[tuple[int, ...], Meeting] = {
            (each.game, each.first, each.second): each for each in meetings
        }
        for record in records:
            key = games.get(record.game, -1), *(bots.get(bot, -1) for bot in record.players)
            if (
                (meeting := wanted.get(key))
                and record.deal == dealer.deal(meeting.game, round_)
                and all(
                    failed_then.get((record.game, bot)) == failed_now.get((meeting.game, bots[bot]))
                    for bot in record.players
                )
            ):
                vouch_for(earlier, record, record.deal)
                players = meeting.first, meeting.second
                copy = record._replace(match=meeting.match, game=meeting.game, players=players)
                yield from pairing.accept([copy])


def _other_options(then: Settings, now: Settings) -> Iterator[str]:
    """Those of the earlier run that leave the two with no match in common."""
    for name, value in asdict(then.limits).items():
        if value != getattr(now.limits, name):
            option = f"--{name.replace('_', '-')}"
            yield {"True": option, "False": f"no {option}"}.get(str(value), f"{option} {value}")
    if set(then.games).isdisjoint(now.games):
        yield from (f"--game {game}" for game in then.games)


def _same_bots(earlier: Database, current: Database, warn: Callable[[str], None]) -> dict[int, int]:
    """A bot's name counts as well as its code, since its seeds come from it."""
    places = {entry.name: (place, entry) for place, entry in enumerate(earlier.entries)}
    same = {}
    for place, entry in enumerate(current.entries):
        if entry.name in places:
            old_place, old = places[entry.name]
            if old.target != entry.target:
                warn(f"{entry.name} now names another bot, so its matches are played afresh.")
            elif not is_same(old.digest, entry.digest):
                warn(f"{entry.name} has changed, and its author may have seen these deals.")
            elif _form(old) == _form(entry):
                same[old_place] = place
    return same


def _form(entry: Entry) -> tuple[str, bool]:
    """A lone file's hash leaves out its name, which a fault's detail gives."""
    return os.path.basename(entry.path), entry.with_siblings


def _same_games(
    earlier: Database, current: Database, warn: Callable[[str], None]
) -> dict[int, int]:
    same = {}
    for place, name in enumerate(current.settings.games):
        if name in earlier.settings.games:
            if is_same(earlier.provenance["games"][name], current.provenance["games"][name]):
                same[earlier.settings.games.index(name)] = place
            else:
                warn(f"The game {name} has changed, so its matches are played again.")
    return same
