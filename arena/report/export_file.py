"""Reads matches back from an export, or from a team's `matches.jsonl`."""

import contextlib
import json
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path
from typing import Any

from arena.botside.params import read_values, stored_values
from arena.errors import ArenaError
from arena.games.position import MOST_SEATS
from arena.referee.record import Hand, Record
from arena.report.analysis.named_match import Dice, NamedMatch
from arena.sandbox.limits import Fault
from arena.spreadsheet import read_lines, sheet_in, unguarded
from arena.store.logs import printed_in
from arena.text import one_line

MOST_MEGABYTES = 1024
_HEADINGS = ("match", "game", "round", "deal", "player0", "player1")
_MALFORMED = (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError)


def find_in_export(path: Path, number: int) -> tuple[NamedMatch, Dice | None]:
    held = []
    with _as_an_export(path):
        for row in _rows(path, number):
            if row["match"] == number:
                match, dice = match_in(row), _dice_in(row)
                prints = [printed_in(each, number) for each in row.get("prints", ())]
                return match._replace(prints={dice.seat: prints} if dice else {}), dice
            held.append(int(row["match"]))
    nearest = sorted(sorted(held, key=lambda other: abs(other - number))[:5])
    hint = f"The nearest are {', '.join(map(str, nearest))}." if held else "It holds none."
    raise ArenaError(f"{path} has no match {number}. {hint}")


def all_in_export(path: Path) -> list[tuple[NamedMatch, Dice | None]]:
    with _as_an_export(path):
        return [(match_in(row), _dice_in(row)) for row in _rows(path, None)]


@contextlib.contextmanager
def _as_an_export(path: Path) -> Iterator[None]:
    try:
        yield
    except _MALFORMED:
        raise ArenaError(
            f"{path} is not a run, an export or a team's matches.jsonl, or it has been changed. "
            "Name a run's folder, or such a file as Arena wrote it."
        ) from None


def match_in(row: dict[str, Any]) -> NamedMatch:
    """The other way from `tables.exported`. The file may come from anyone."""
    players = [*row["players"]]
    places = range(len(players))
    hands = [Hand("\t".join(hand["moves"]), _scores(hand["scores"])) for hand in row["hands"]]
    faults = {
        places.index(fault.get("player", players.index(fault["bot"]))): Fault(
            one_line(fault["reason"]), one_line(fault["detail"], 400)
        )
        for fault in row["faults"]
    }
    if not (hands or faults):
        raise ValueError("nothing happened in it")
    if not 2 <= len(players) <= MOST_SEATS or any(len(h.scores) != len(players) for h in hands):
        raise ValueError("its players and its scores do not agree")
    deal, untimed = one_line(row["deal"], 4000), (None,) * len(players)
    record = Record(
        int(row["match"]), 0, int(row["round"]), deal, tuple(places), hands, faults, untimed
    )
    params = tuple(stored_values(dict(row.get("params", {}).get(bot, {}))) for bot in players)
    versions = tuple(int(row["versions"][place]) for place in places) if "versions" in row else ()
    names = list(map(one_line, players))
    return NamedMatch(one_line(row["game"]), names, record, params=params, versions=versions)


def _dice_in(row: dict[str, Any]) -> Dice | None:
    if (dice := row.get("dice")) is None:
        return None
    seeds = int(dice["load_seed"]), int(dice["match_seed"])
    return Dice(range(len(row["players"])).index(dice["seat"]), *seeds, float(dice["move_time"]))


def _scores(scores: list[Any]) -> tuple[Any, ...]:
    return tuple([score + 0 for score in scores])  # which fails unless they are numbers


def _rows(path: Path, wanted: int | None) -> Iterator[dict[str, Any]]:
    """If one match is wanted, of any other there may be only the number."""
    lines = read_lines(path, "utf-8", megabytes=MOST_MEGABYTES)
    if next(filter(str.strip, lines), "{").lstrip().startswith("{"):
        yield from map(json.loads, filter(str.strip, lines))
        return
    sheet = sheet_in(path, lines, _HEADINGS)
    column = sheet.headings.index("match")
    for row in sheet.rows():
        number = json.loads(row.cells[column])  # which may have been saved as 12.0
        # A spreadsheet may leave out the empty cells at the end of a row.
        cells = zip_longest(sheet.headings, map(str.strip, row.cells), fillvalue="")
        yield (_from_csv(dict(cells)) if wanted in (None, number) else {}) | {"match": number}


def _from_csv(cells: dict[str, str]) -> dict[str, Any]:
    places = [place for place in range(MOST_SEATS) if f"player{place}" in cells]
    players = [unguarded(cells[f"player{place}"]) for place in places]
    hands = [
        {
            "moves": _moves_in(unguarded(cells[f"hand{hand}moves"])),
            "scores": [json.loads(cells[f"hand{hand}score{place}"]) for place in places],
        }
        for hand in range(1, len(places) + 1)
        if cells[f"hand{hand}score0"]
    ]
    faults = [
        {"bot": bot, "reason": reason, "detail": cells[f"fault{place}detail"], "player": place}
        for place, bot in enumerate(players)
        if (reason := cells[f"fault{place}reason"])
    ]
    return cells | {
        "round": json.loads(cells["round"]),
        "deal": unguarded(cells["deal"]),
        "players": players,
        "hands": hands,
        "faults": faults,
        "params": {players[at]: read_values(cells.get(f"params{at}", "")) for at in places},
    }


def _moves_in(cell: str) -> list[str]:
    return list(json.loads(cell)) if cell.startswith('["') else cell.split()
