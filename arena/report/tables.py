"""Rankings and matches as CSV, JSON lines and Markdown."""

import csv
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import fields
from typing import Any, TextIO

from arena.botside.params import read_values
from arena.errors import ArenaError
from arena.games.interface import is_forced, is_in_one_file
from arena.games.registry import is_file, load_game
from arena.referee.record import Record
from arena.report import sentences
from arena.report.analysis.judge import Judge, stored_turns
from arena.report.analysis.named_match import Dice, NamedMatch, named
from arena.report.analysis.ranking import Standing
from arena.report.analysis.summary import Summary
from arena.report.columns import PLAIN, columns
from arena.store.database import Database

MOVE_KEYS = "match", "hand", "move_number", "bot", "move", "cost", "better", "exact"
_FORMULA_STARTS = tuple("=+-@\t\r")
_MARKUP = re.compile(r"[\\`*\[\]|~#!$@]|(?<![^\W_])_|_(?![^\W_])|:(?=\S)|(?<=www)\.")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})


def exported(match: NamedMatch) -> dict[str, Any]:
    """A match in the public format, which holds no timings."""
    game, players, record, params = match.game, match.names, match.record, match.params
    winner = record.winner
    row: dict[str, Any] = {
        "match": record.match,
        "game": game,
        "round": record.round,
        "deal": record.deal,
        "players": players,
        "hands": [{"moves": hand.moves, "scores": list(hand.scores)} for hand in record.hands],
        "winner": None if winner is None else players[winner],
        "faults": [
            {"bot": players[seat], "reason": fault.reason, "detail": fault.detail}
            | ({"player": seat} if len(players) > 2 or _is_in_one_file(game) else {})
            for seat, fault in record.faults.items()
        ],
    }
    if any(params):
        set_for = zip(players, params, strict=True)
        row["params"] = {name: read_values(values) for name, values in set_for if values}
    return row


def _is_in_one_file(game: str) -> bool:
    """Told without its file. The rows of any other game stay as they have always been."""
    try:
        return is_file(game) or is_in_one_file(load_game(game))
    except ArenaError:
        return False


def exported_for_author(match: NamedMatch, dice: Dice) -> dict[str, Any]:
    """With one seat's own seeds and prints, and without what its rival's faults said."""
    row = exported(match)
    for fault, seat in zip(row["faults"], match.record.faults, strict=True):
        fault["detail"] *= seat == dice.seat
    # As text, since a number this large does not survive every reader of JSON.
    seeds = {"seat": dice.seat, "load_seed": str(dice.load_seed)}
    seeds |= {"match_seed": str(dice.match_seed), "move_time": dice.move_time}
    if prints := match.prints.get(dice.seat):
        row["prints"] = [
            {"hand": each.hand, "move": each.move, "text": each.text} for each in prints
        ]
    row["dice"] = seeds
    return row


def _timings(record: Record) -> list[dict[str, float | None]]:
    """In seconds. A bot that made no move has none."""
    return [
        {key: getattr(timing, key) / 1e6 if timing else None for key in ("mean", "worst")}
        for timing in record.timings
    ]


def write_matches_jsonl(database: Database, out: TextIO, *, timings: bool = False) -> None:
    for record in database.records():
        row = exported(named(database, record))
        out.write(json.dumps(row | {"timings": _timings(record)} if timings else row) + "\n")


def move_rows(match: NamedMatch, judge: Judge) -> Iterator[dict[str, Any]]:
    """A move that the referee made has no bot, and one that was not judged has no cost."""
    turns = list(stored_turns(load_game(match.game), match.record)) if match.record.hands else []
    choices = judge.review(turns).choices
    for before, after in turns:
        place = after.hand_number, len(after.history)
        bot = None if is_forced(before) else match.names[before.player]
        judged = (choices[place] or (0, None, True)) if place in choices else (None,) * 3
        values = match.record.match, *place, bot, str(after.history[-1]), *judged
        yield dict(zip(MOVE_KEYS, values, strict=True))


def write_moves_csv(rows: Iterable[dict[str, Any]], names: Iterable[str], out: TextIO) -> None:
    _write_csv(MOVE_KEYS, (row.values() for row in rows), out, is_ascii="".join(names).isascii())


def write_matches_csv(database: Database, out: TextIO, *, timings: bool = False) -> None:
    has_params = any(entry.params for entry in database.entries)
    places = range(seats := database.settings.seats)

    def row(record: Record) -> Iterator[object]:
        match = exported(whole := named(database, record))
        yield from (match[key] for key in ("match", "game", "round", "deal"))
        yield from (*match["players"], match["winner"])
        for hand in match["hands"]:
            yield from (_moves_cell(whole.game, hand["moves"]), *hand["scores"])
        yield from [None] * (1 + seats) * (seats - len(match["hands"]))
        faults = record.faults
        for seat in places:
            yield from faults[seat][:2] if seat in faults else (None, None)
        yield from whole.params * has_params
        yield from (value for each in _timings(record) * timings for value in each.values())

    of_a_hand = ["moves", *(f"score{place}" for place in places)]
    keys = [
        *("match", "game", "round", "deal", *(f"player{place}" for place in places), "winner"),
        *(f"hand{hand + 1}_{part}" for hand in places for part in of_a_hand),
        *(f"fault{place}_{part}" for place in places for part in ("reason", "detail")),
        *[f"params{place}" for place in places] * has_params,
        *[f"{key}{place}" for place in places for key in ("mean", "worst")] * timings,
    ]
    _write_csv(keys, map(row, database.records()), out, is_ascii="".join(database.names).isascii())


def _moves_cell(game: str, moves: list[str]) -> str:
    """With spaces between them, or as JSON if that would not tell them apart."""
    text = " ".join(moves)
    is_unclear = text.count(" ") >= max(len(moves), 1) or text.startswith('["')
    return json.dumps(moves) if is_unclear and _is_in_one_file(game) else text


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
            if results := [sentences.tie_result(tie, title) for tie in stage.ties]:
                blocks += [f"### {stage.stage}", _bullets(results)]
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
