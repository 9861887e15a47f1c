"""What the contest's commands share: opening it, and printing rows."""

import json
import re
from collections.abc import Mapping, Sequence
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument

from arena.cli import streams
from arena.cli.streams import say
from arena.text import printable

if TYPE_CHECKING:
    from arena.contest.contest import Contest
    from arena.contest.ladder.standings import Standings

_ISO_TIME = re.compile(r"^(\d{4}-\d\d-\d\d)T(\d\d:\d\d):\S+$")
WHO_HELP = "A team's name, or a member's id, email or name."
Who = Annotated[str, Argument(metavar="WHO", help=WHO_HELP)]


class CsvOrJson(StrEnum):
    CSV = "csv"
    JSON = "json"


def contest_here(*, check: bool = True) -> "Contest":
    """A command that only lists things can go without reading the whole database for damage."""
    from arena.contest.opening import open_contest

    return open_contest(Path(), say, check=check)


def tell(message: str) -> None:
    print(printable(message))


def print_rows(columns: Sequence[str], rows: Sequence[Mapping[str, Any]], output: str) -> None:
    """As "json", "csv" or a "table"."""
    from arena.report.tables import write_rows_csv
    from arena.report.terminal.console import plain_console, plain_table

    if output == "json":
        print(json.dumps([{key: row[key] for key in columns} for row in rows], indent=2))
    elif output == "csv":
        write_rows_csv(columns, rows, streams.file_output())
    else:
        table = plain_table(
            *(key.replace("_", " ").capitalize() for key in columns), left=range(len(columns))
        )
        for row in rows:
            table.add_row(*(_cell(row[key]) for key in columns))
        plain_console().print(table)


def _cell(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "" if value is None else _ISO_TIME.sub(r"\1 \2", printable(str(value)))


def print_standings(standings: "Standings") -> None:
    from arena.pairing.ladder import PROVISIONAL_MATCHES
    from arena.report.columns import columns
    from arena.report.terminal.console import plain_console, plain_table
    from arena.text import count

    console = plain_console()
    title = f"{standings.name}: {standings.game}, {count(standings.matches, 'match')}"
    console.print(printable(title), style="bold")
    measure = "score" if standings.by_score else "elo"
    shown = columns(f"place team version {measure} {measure}_error could_be matches forfeits")
    table = plain_table(*(column.short or column.heading for column in shown), left=[1])
    for row in standings.ranking:
        marks = {"team": " *" * row.baseline, measure: "?" if row.provisional else " "}
        cells = (column.write(row) + marks.get(column.key, "") for column in shown)
        table.add_row(*cells, style="dim" if row.baseline else None)
    console.print(table)
    notes = [standings.scale]
    notes += ["* is a baseline."] * any(row.baseline for row in standings.ranking)
    if any(row.provisional for row in standings.ranking):
        notes.append(f"? is provisional, with under {PROVISIONAL_MATCHES} matches.")
    if not standings.teams:
        notes.append("No team has an accepted version yet. Add some with: arena submit FILE")
    console.print(" ".join(notes), style="dim")
