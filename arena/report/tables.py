"""Rankings and matches as CSV, JSON lines and Markdown."""

import csv
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import fields
from typing import Any, TextIO

from arena.botside.params import read_values
from arena.referee.record import DRAW, Record
from arena.report import sentences
from arena.report.analysis.named_match import Dice, NamedMatch, named
from arena.report.analysis.ranking import Standing
from arena.report.analysis.summary import Summary
from arena.report.columns import PLAIN, columns
from arena.store.database import Database

_MATCH_COLUMNS = [
    *("match", "game", "round", "deal", "player0", "player1", "winner"),
    *(f"hand{hand}_{part}" for hand in (1, 2) for part in ("moves", "score0", "score1")),
    *(f"fault{seat}_{part}" for seat in (0, 1) for part in ("reason", "detail")),
]
_FORMULA_STARTS = tuple("=+-@\t\r")
_MARKUP = re.compile(r"[\\`*\[\]|~#!$@]|(?<![^\W_])_|_(?![^\W_])|:(?=\S)|(?<=www)\.")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})


def exported(match: NamedMatch) -> dict[str, Any]:
    """A match in the public format, which holds no timings."""
    game, players, record, _, params = match
    row: dict[str, Any] = {
        "match": record.match,
        "game": game,
        "round": record.round,
        "deal": record.deal,
        "players": players,
        "hands": [{"moves": hand.moves, "scores": list(hand.scores)} for hand in record.hands],
        "winner": players[record.outcome] if record.outcome < DRAW else None,
        "faults": [
            {"bot": players[seat], "reason": fault.reason, "detail": fault.detail}
            for seat, fault in record.faults.items()
        ],
    }
    if any(params):
        set_for = zip(players, params, strict=True)
        row["params"] = {name: read_values(values) for name, values in set_for if values}
    return row


def exported_for_author(match: NamedMatch, dice: Dice) -> dict[str, Any]:
    """With one seat's own seeds and prints, and without what its rival's faults said."""
    row = exported(match)
    for fault, seat in zip(row["faults"], match.record.faults, strict=True):
        fault["detail"] *= seat == dice.seat
    # As text, since a number this large does not survive every reader of JSON.
    seeds = {"load_seed": str(dice.load_seed), "match_seed": str(dice.match_seed)}
    if prints := match.prints.get(dice.seat):
        row["prints"] = [
            {"hand": each.hand, "move": each.move, "text": each.text} for each in prints
        ]
    return row | {"dice": dice._asdict() | seeds}


def write_matches_jsonl(database: Database, out: TextIO) -> None:
    for record in database.records():
        out.write(json.dumps(exported(named(database, record))) + "\n")


def write_matches_csv(database: Database, out: TextIO) -> None:
    has_params = any(entry.params for entry in database.entries)

    def row(record: Record) -> Iterator[object]:
        match = exported(whole := named(database, record))
        yield from (match[key] for key in ("match", "game", "round", "deal"))
        yield from (*match["players"], match["winner"])
        for hand in match["hands"]:
            yield from (" ".join(hand["moves"]), *hand["scores"])
        yield from [None] * 3 * (2 - len(match["hands"]))
        faults = record.faults
        for seat in (0, 1):
            yield from faults[seat][:2] if seat in faults else (None, None)
        yield from whole.params * has_params

    keys = _MATCH_COLUMNS + ["params0", "params1"] * has_params
    _write_csv(keys, map(row, database.records()), out, is_ascii="".join(database.names).isascii())


def write_ranking_csv(summary: Summary, out: TextIO) -> None:
    rows = [
        {"game": title, **vars(row), "complete": summary.complete}
        for title, ranking in sentences.rankings(summary)
        for row in ranking
    ]
    write_rows_csv(["game", *(field.name for field in fields(Standing)), "complete"], rows, out)


def write_rows_csv(keys: Sequence[str], rows: Sequence[Mapping[str, Any]], out: TextIO) -> None:
    cells = [[row[key] for key in keys] for row in rows]
    _write_csv(keys, cells, out, is_ascii=str([keys, cells]).isascii())


def _write_csv(
    keys: Sequence[str], rows: Iterable[Iterable[object]], out: TextIO, *, is_ascii: bool
) -> None:
    if not is_ascii:
        out.write("\ufeff")  # without it, Excel misreads accents
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(keys)
    # A leading apostrophe keeps a spreadsheet from running the text as a formula.
    writer.writerows(
        [
            "'" + cell if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell
            for cell in row
        ]
        for row in rows
    )


def markdown(summary: Summary) -> str:
    extent, confinement = sentences.extent(summary), sentences.confinement(summary)
    blocks = ["# Arena results", f"{extent}. Seed {summary.settings.seed}. Sandbox: {confinement}."]
    if summary.duel:
        blocks.append(_escaped(sentences.duel_verdict(summary.duel, summary)))
    for title, ranking in sentences.rankings(summary):
        notes = _bullets(sentences.notes(ranking, summary))
        blocks += [f"## {_escaped(title)}", _table(ranking, summary.by), notes]
        game = summary.game_of(ranking)
        for stage in game.bracket if game and game.bracket else []:
            if stage.ties:
                blocks += [f"### {stage.stage}", _bullets(map(sentences.tie_result, stage.ties))]
    if forfeits := _bullets(sentences.forfeit_lines(summary)):
        blocks += ["## Forfeits", forfeits]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _table(ranking: Sequence[Standing], by: str) -> str:
    shown = columns(PLAIN, by)
    lines = [[column.heading for column in shown], ["--:", ":--", *["--:"] * len(shown[2:])]]
    for row in ranking:
        rank, name, *figures = (column.write(row) for column in shown)
        lines.append([rank, _escaped(name) + " (house)" * row.house, *figures])
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def _bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {_escaped(line)}" for line in lines)


def _escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text).translate(_ENTITIES)
