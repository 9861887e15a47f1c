"""Arena 1.0's format, which is only ever read. It has no checksums, so its structure is checked."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from arena.referee.record import DRAW, VOID, Hand, Record
from arena.sandbox.clock import Timing
from arena.store.connection import Damage
from arena.store.rows import LONGEST_TIME, OUTLINE, Outlines, Progress, Span, read_faults
from arena.store.settings import ONLINE, Lineup

_TIMES = ("mean_time0", "worst_time0", "mean_time1", "worst_time1")
_TOTALS = [f"coalesce(points1_{seat}, 0) + coalesce(points2_{seat}, 0)" for seat in (0, 1)]
_RECORD = f"""match, game, round, deal, player0, player1, faults,
    moves1, points1_0, points1_1, moves2, points2_0, points2_1, {", ".join(_TIMES)}"""
_PLACES = ("game", "round", "player0", "player1")
_SOUND_HANDS = [
    f"""CASE typeof(moves{hand})
        WHEN 'null' THEN faults NOTNULL AND coalesce(points{hand}_0, points{hand}_1) ISNULL
        WHEN 'text' THEN NOT instr(CAST(moves{hand} AS BLOB), x'00')
            AND typeof(points{hand}_0) IN ('integer', 'real')
            AND typeof(points{hand}_1) IN ('integer', 'real')
    END"""
    for hand in (1, 2)
]
_FIRST_UNSOUND = f"""
    SELECT match FROM matches WHERE 1 IS NOT (
        {" AND ".join(f"typeof({name}) = 'integer'" for name in _PLACES)}
        AND {" AND ".join(f"typeof({name}) IN ('integer', 'null')" for name in _TIMES)}
        AND typeof(deal) = 'text' AND NOT instr(CAST(deal AS BLOB), x'00')
        AND {" AND ".join(_SOUND_HANDS)}
        AND outcome = CASE
            WHEN faults ISNULL AND {" > ".join(_TOTALS)} THEN 0
            WHEN faults ISNULL AND {" < ".join(_TOTALS)} THEN 1
            WHEN faults ISNULL THEN {DRAW}
            WHEN typeof(faults) != 'text' OR NOT json_valid(faults) THEN NULL
            WHEN json_array_length(faults) = 2 THEN {VOID}
            ELSE 1 - json_extract(faults, '$[0][0]')
        END
    ) LIMIT 1
"""


def read_facts(connection: sqlite3.Connection) -> dict[str, Any]:
    """As format 2 has them."""
    facts = {name: json.loads(text) for name, text in connection.execute("SELECT * FROM facts")}
    [[matches]] = connection.execute("SELECT count(*) FROM matches")
    facts.setdefault("lineup", None)
    facts["settings"]["rating"] = ONLINE
    for part in filter(None, (facts["settings"], facts["lineup"])):
        gauntlet = part.pop("gauntlet")
        part["gauntlets"] = [] if gauntlet is None else [gauntlet]
    lineup = facts["lineup"] and Lineup.from_json(facts["lineup"])
    _check_facts(facts, lineup)
    return facts | {
        "planned": lineup and len(_round_of(lineup)) * facts["settings"]["rounds"],
        "not_enforced": facts["gaps"],
        "reuse": None,
        "progress": Progress(matches),
    }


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


def check_rows(connection: sqlite3.Connection) -> None:
    """Every value has its type, and every winner follows from the scores or the faults."""
    for (number,) in connection.execute(_FIRST_UNSOUND):
        raise Damage(f"match {number} makes no sense")


class Schedule:
    """In this format, a match's number gives its round, its game, its players and their seats."""

    def __init__(self, lineup: Lineup | None, rounds: int) -> None:
        self._round = np.array(_round_of(lineup) if lineup else [], np.int64).reshape(-1, 3)
        self._planned = len(self._round) * rounds

    def check(self, outlines: Outlines) -> None:
        numbers, table = outlines.numbers, outlines.table
        if numbers[0] < 1 or numbers[-1] > self._planned:
            raise Damage("it holds a match that is not in its schedule")
        earlier_rounds, places = np.divmod(numbers - 1, len(self._round))
        games, pairs = self._round[places, 0], self._round[places, 1:]
        seated = np.where(earlier_rounds[:, None] % 2, pairs[:, ::-1], pairs)
        right = (table["round"] == earlier_rounds + 1) & (table["game"] == games)
        right &= (table["players"] == seated).all(axis=1)
        if not right.all():
            raise Damage(f"match {numbers[right.argmin()]} is not the one in its schedule")


def read_records(connection: sqlite3.Connection, span: Span) -> list[Record]:
    return [_record(*row) for row in _select(connection, _RECORD, span)]


def all_records(connection: sqlite3.Connection, table: str) -> Iterator[Record]:
    return (_record(*row) for row in connection.execute(f"SELECT {_RECORD} FROM {table}"))


def read_outlines(connection: sqlite3.Connection, span: Span, with_deals: bool) -> Outlines:
    columns = "match, game, round, player0, player1, outcome, faults NOTNULL"
    rows = _select(connection, ", ".join([columns, *_TOTALS, *_TIMES]), span)
    try:
        values = np.array(rows, float).reshape(-1, 13)
    except ValueError:
        raise Damage("a match is garbled") from None
    numbers, games, rounds, first, second, outcomes, forfeited, *_ = values.T
    table = np.zeros(len(rows), OUTLINE)
    with np.errstate(all="ignore"):  # what does not fit fails the check of the schedule
        table["game"], table["round"], table["outcome"] = games, rounds, outcomes
        table["players"], table["forfeited"] = np.column_stack([first, second]), forfeited
        table["totals"] = values[:, 7:9]
        table["seconds"] = np.minimum(values[:, 9:] / 1e6, LONGEST_TIME).reshape(-1, 2, 2)
    texts = _select(connection, "faults, deal", span) if with_deals or forfeited.any() else []
    faults = [read_faults(text) for text, _ in texts if text is not None]
    return Outlines(numbers.astype(np.int64), table, faults, [deal for _, deal in texts])


def _select(connection: sqlite3.Connection, columns: str, span: Span) -> list[Any]:
    query = f"SELECT {columns} FROM matches WHERE match BETWEEN ? AND ? ORDER BY match LIMIT ?"
    return connection.execute(query, (span.first, span.last, span.limit)).fetchall()


def _round_of(lineup: Lineup) -> list[tuple[int, int, int]]:
    return [(game, *pair) for game in range(len(lineup.entrants)) for pair in lineup.pairs(game)]


def _record(
    match: int,
    game: int,
    round_: int,
    deal: str,
    first: int,
    second: int,
    faults: str | None,
    *rest: Any,
) -> Record:
    hands = [Hand(moves, (a, b)) for moves, a, b in (rest[:3], rest[3:6]) if moves is not None]
    timings = _timing(rest[6:8]), _timing(rest[8:])
    return Record(match, game, round_, deal, (first, second), hands, read_faults(faults), timings)


def _timing(times: Sequence[Any]) -> Timing | None:
    return None if None in times else Timing(*times)
