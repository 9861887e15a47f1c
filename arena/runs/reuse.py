"""Copies from an earlier run every match that this one would play the same."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from itertools import groupby
from operator import attrgetter
from pathlib import Path

from arena.entries.discovery import Warn
from arena.entries.entry import Entry
from arena.entries.packages import is_same
from arena.pairing.choice import pairing_for
from arena.pairing.interface import Meeting
from arena.pairing.seeds import Dealer
from arena.referee.journal import Printed
from arena.referee.record import Record
from arena.runs.provenance import vouch_for, warn_of_other_versions
from arena.sandbox.limits import SHORT_OF_THREADS
from arena.store.connection import FILE
from arena.store.database import Database, Writer
from arena.store.logs import Logs, read_bot_log, read_print_log
from arena.store.settings import Settings
from arena.system import relative

_MATCH_HEADING = re.compile(r"^--- match (\d+):", re.MULTILINE)


def places_of(earlier: Path, folder: Path) -> list[str]:
    """Where a resumed run is to look for the earlier one: they may move together, or apart."""
    place = earlier.resolve()
    return [relative(place, folder.resolve()), str(place)]


def copy_matches(current: Writer, logs: Logs, warn: Warn) -> None:
    """Copy what a run was asked to reuse, with its prints and its forfeits' logs."""
    folder = _find_earlier(current)
    if folder is None:
        warn("The run to reuse is no longer where it was, so its matches are played again.")
        current.add_reused([], [])
        return
    forfeits: defaultdict[int, dict[int, int]] = defaultdict(dict)  # each bot's, then and now
    printed: defaultdict[int, list[Printed]] = defaultdict(list)

    def copies(earlier: Database) -> Iterator[Record]:
        print_logs = {each.name: read_print_log(folder, each) for each in earlier.entries}
        for number, copy in _reusable(earlier, current, warn):
            for bot in copy.players:
                then = print_logs[current.entries[bot].name].kept_of(number)
                printed[bot] += [each._replace(match=copy.match) for each in then]
            for seat in copy.faults:
                forfeits[copy.players[seat]][number] = copy.match
            yield copy

    with Database(folder) as earlier:
        lacked = current.not_enforced
        current.add_reused(copies(earlier), earlier.not_enforced)
        if brought := [each for each in current.not_enforced if each not in lacked]:
            warn(f"Partial sandbox: the reused matches did not restrict {'; '.join(brought)}.")
        entries = {entry.name: entry for entry in earlier.entries}
        for bot, numbers in forfeits.items():
            text = read_bot_log(folder, entries[current.entries[bot].name])
            logs.keep_earlier(bot, _renumbered(text, numbers))
        for bot, prints in printed.items():
            logs.keep_by_move(bot, prints)


def _find_earlier(current: Database) -> Path | None:
    for place in current.to_reuse or ():
        if (folder := (current.folder / place).resolve()).joinpath(FILE).is_file():
            with Database(folder) as found:
                if found.settings.seed == current.settings.seed:
                    found.check()
                    return folder
    return None


def _renumbered(log: str, numbers: Mapping[int, int]) -> str:
    def heading(found: re.Match[str]) -> str:
        number = numbers.get(int(found[1][:20]))
        return f"--- match {number}:" if number else f"--- the earlier run's match {found[1]}:"

    return _MATCH_HEADING.sub(heading, log)


def _reusable(earlier: Database, current: Database, warn: Warn) -> Iterator[tuple[int, Record]]:
    """Each match's number in the earlier run, and its record as this one is to store it.

    This run's pairing is played through with the earlier run as its only referee.
    """
    assert current.lineup is not None
    if options := list(_other_options(earlier.settings, current.settings)):
        warn(f"Nothing is reused: the earlier run had {', '.join(options)}.")
        return
    if earlier.is_converted:
        vouch_for(earlier)
    warn_of_other_versions(earlier, warn)
    bots, games = _same_bots(earlier, current, warn), _same_games(earlier, current, warn)
    pairing = pairing_for(current.settings, current.lineup, current.names)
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
        if meetings[0].round > round_:
            continue
        wanted: dict[tuple[int, ...], Meeting] = {
            (each.game, *each.players): each for each in meetings
        }
        for record in records:
            key = games.get(record.game, -1), *(bots.get(bot, -1) for bot in record.players)
            if (
                (meeting := wanted.pop(key, None))
                # That was the earlier machine's doing, and this one may have more.
                and not any(
                    fault.detail.startswith(SHORT_OF_THREADS) for fault in record.faults.values()
                )
                and record.deal == dealer.deal(meeting.game, round_)
                and all(
                    failed_then.get((record.game, bot)) == failed_now.get((meeting.game, bots[bot]))
                    for bot in record.players
                )
            ):
                players = meeting.players
                copy = record._replace(match=meeting.match, game=meeting.game, players=players)
                pairing.accept([copy])
                yield record.match, copy


def _other_options(then: Settings, now: Settings) -> Iterator[str]:
    """Those of the earlier run that leave the two with no match in common."""
    for name, value in asdict(then.limits).items():
        if value != getattr(now.limits, name):
            option = f"--{name.replace('_', '-')}"
            yield {"True": option, "False": f"no {option}"}.get(str(value), f"{option} {value}")
    if set(then.games).isdisjoint(now.games):
        yield from (f"--game {game}" for game in then.games)


def _same_bots(earlier: Database, current: Database, warn: Warn) -> dict[int, int]:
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
            elif old.params != entry.params:
                warn(f"{entry.name} has other parameters now, so its matches are played afresh.")
            elif _form(old) == _form(entry):
                same[old_place] = place
    return same


def _form(entry: Entry) -> tuple[str, bool]:
    """A lone file's hash leaves out its name, which a fault's detail gives."""
    return entry.path.split("/", 2)[-1], entry.with_siblings


def _same_games(earlier: Database, current: Database, warn: Warn) -> dict[int, int]:
    same = {}
    for place, name in enumerate(current.settings.games):
        if name in earlier.settings.games:
            if is_same(earlier.provenance["games"][name], current.provenance["games"][name]):
                same[earlier.settings.games.index(name)] = place
            else:
                warn(f"The game {name} has changed, so its matches are played again.")
    return same
