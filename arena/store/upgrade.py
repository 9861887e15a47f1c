"""Turns a run of Arena 1.0 into today's format, in a temporary copy.

It had no checksums, so all that can be checked is that it makes sense.
"""

import json
import sqlite3
import struct
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path
from typing import Any

import msgspec

from arena.referee.record import Hand, Record
from arena.sandbox.clock import Timing
from arena.store.connection import Damage, check_structure
from arena.store.rows import Extent, add_records, lay_out, read_faults
from arena.store.settings import ONLINE, UNREADABLE, Lineup

_Text = str | None
_Score = int | float | None
_Time = int | None
_Columns = tuple[
    int, int, int, str, int, int, int, _Text,
    _Text, _Score, _Score, _Text, _Score, _Score, _Time, _Time, _Time, _Time,
]  # fmt: skip
_MOST_COPIES = 8
_copies: dict[object, sqlite3.Connection] = {}


def copy_of(old: sqlite3.Connection, path: Path) -> sqlite3.Connection:
    """It is shared, since the library opens a run anew for each match. SQLite deletes it."""
    [[matches]] = old.execute("SELECT count(*) FROM matches")  # some may be in its log alone
    file = path.stat()
    state = path.absolute(), file.st_ino, file.st_size, file.st_mtime_ns, matches
    if (copy := _copies.get(state)) is None:
        copy = _copies[state] = _converted(old)
        for stale in list(_copies)[:-_MOST_COPIES]:
            _copies.pop(stale, None)
    return copy


def _converted(old: sqlite3.Connection) -> sqlite3.Connection:
    check_structure(old)
    try:
        facts = _facts(old)
        lineup = facts["lineup"] and Lineup.from_json(facts["lineup"])
        _check_facts(facts, lineup)
        a_round: list[tuple[int, ...]] = [
            (game, *pair)
            for game, bots in enumerate(lineup.entrants if lineup else ())
            for pair in combinations(bots, 2)
            if not lineup.gauntlets or lineup.gauntlets[0] in pair
        ]
        facts["planned"] = lineup and len(a_round) * facts["settings"]["rounds"]
        copy = sqlite3.connect("", isolation_level=None, check_same_thread=False)
        copy.execute("BEGIN")
        lay_out(copy, facts)
        add_records(copy, _records(old, a_round, facts["planned"] or 0), Extent())
    except UNREADABLE:
        raise Damage("its settings cannot be read") from None
    except (struct.error, OverflowError):
        raise Damage("a match is garbled") from None
    copy.commit()
    return copy


def _facts(old: sqlite3.Connection) -> dict[str, Any]:
    facts = {name: json.loads(text) for name, text in old.execute("SELECT * FROM facts")}
    facts["not_enforced"] = facts.pop("gaps")
    facts["settings"]["rating"] = ONLINE
    for part in filter(None, (facts["settings"], facts.setdefault("lineup", None))):
        gauntlet = part.pop("gauntlet")
        part["gauntlets"] = [] if gauntlet is None else [gauntlet]
    return facts


def _check_facts(facts: dict[str, Any], lineup: Lineup | None) -> None:
    games, bots, provenance = facts["settings"]["games"], facts["entries"], facts["provenance"]
    names = [bot["name"] for bot in bots]
    sound = (
        provenance.keys() == {"started", "games", "versions"}
        and provenance["games"].keys() == set(games)
        and provenance["versions"].keys() == {"arena", "python", "numpy", "trueskill"}
        and names == sorted(set(names))
        and set(facts["settings"]["gauntlets"]) <= set(names)
    )
    if sound and lineup:
        sound = (
            len(lineup.entrants) == len(games)
            and all(each == sorted(set(each) & set(range(len(bots)))) for each in lineup.entrants)
            and set(lineup.gauntlets) <= set(range(len(bots)))
        )
    if not sound:
        raise Damage("its settings make no sense")


def _records(
    old: sqlite3.Connection, a_round: list[tuple[int, ...]], planned: int
) -> Iterator[Record]:
    """A match's number gives its round, its game, its players and their seats."""
    for row in _rows(old):
        if (record := _record(row)) is None:
            raise Damage(f"match {row[0]} makes no sense")
        if not 1 <= record.match <= planned:
            raise Damage("it holds a match that is not in its schedule")
        earlier_rounds, place = divmod(record.match - 1, len(a_round))
        game, first, second = a_round[place]
        players = (second, first) if earlier_rounds % 2 else (first, second)
        if (record.game, record.round, record.players) != (game, earlier_rounds + 1, players):
            raise Damage(f"match {record.match} is not the one in its schedule")
        yield record


def _rows(old: sqlite3.Connection) -> Iterator[_Columns]:
    rows = old.execute("SELECT * FROM matches")
    while page := rows.fetchmany(2000):
        try:
            yield from msgspec.convert(page, list[_Columns])
        except msgspec.ValidationError:
            raise Damage("a match is garbled") from None


def _record(row: tuple[Any, ...]) -> Record | None:
    """None unless its hands are whole, and the winner follows from the scores or the faults."""
    match, game, round_, deal, first, second, outcome, faults = row[:8]
    begun = [hand for hand in (row[8:11], row[11:14]) if hand != (None, None, None)]
    if any(None in hand or "\0" in hand[0] or "\n" in hand[0] for hand in begun) or "\0" in deal:
        return None
    hands = [Hand(hand[0], hand[1:]) for hand in begun]
    timings = _timing(row[14:16]), _timing(row[16:])
    players = first, second
    record = Record(match, game, round_, deal, players, hands, read_faults(faults, 2), timings)
    return record if record.outcome == outcome and (record.faults or len(hands) == 2) else None


def _timing(times: tuple[Any, ...]) -> Timing | None:
    return None if None in times else Timing(*times)
