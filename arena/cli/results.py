"""The commands that read a stored run: report, export and replay."""

import contextlib
import json
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from arena.cli import options, streams
from arena.errors import UsageError
from arena.workspace import WORKING_FOLDER


class ReportFormat(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"
    MARKDOWN = "markdown"
    HTML = "html"


class ExportFormat(StrEnum):
    JSONL = "jsonl"
    CSV = "csv"


class ReplayFormat(StrEnum):
    TEXT = "text"
    HTML = "html"


def report(
    run: options.RunFolder = None,
    output: Annotated[
        ReportFormat, Option("--format", help="How to print it.")
    ] = ReportFormat.TABLE,
    by: Annotated[
        options.RankBy | None, Option(help="What gives the order. Default: the run's own.")
    ] = None,
    anchor: options.Anchor = None,
    game: options.GameFile = None,
) -> None:
    """Print a run's ranking, even while it is being played.

    Example: arena report --format markdown > ranking.md
    """
    from arena.report import tables
    from arena.report.analysis.summary import summarise
    from arena.report.html import page
    from arena.report.terminal.ranking_table import print_report
    from arena.store.database import Database
    from arena.store.folder import find_run

    folder = find_run(run, WORKING_FOLDER.results)
    with Database(folder) as database:
        database.check_structure()  # and summarising checks every match
        options.name_stored_game(folder, database.provenance["games"], game)
        in_full = output in (ReportFormat.JSON, ReportFormat.HTML)
        summary = summarise(database, by and by.value, anchor, with_mistakes=in_full)
        match output:
            case ReportFormat.TABLE:
                print_report(summary, folder)
            case ReportFormat.JSON:
                print(json.dumps(summary.to_json(), indent=2, allow_nan=False))
            case ReportFormat.CSV:
                tables.write_ranking_csv(summary, streams.file_output())
            case ReportFormat.MARKDOWN:
                streams.file_output().write(tables.markdown(summary))
            case ReportFormat.HTML:
                streams.file_output().write(page.report_page(database, summary))


def export(
    run: options.RunFolder = None,
    output: Annotated[
        ExportFormat, Option("--format", help="How to print it.")
    ] = ExportFormat.JSONL,
) -> None:
    """Print every match of a run, a line each.

    Example: arena export --format csv > matches.csv
    """
    from arena.report import tables
    from arena.store.database import open_checked
    from arena.store.folder import find_run

    write = tables.write_matches_csv if output is ExportFormat.CSV else tables.write_matches_jsonl
    with open_checked(find_run(run, WORKING_FOLDER.results)) as database:
        write(database, streams.file_output())


def replay(
    match: Annotated[int, Option(metavar="N", help="The match's number, as in the export.")],
    run: Annotated[
        Path | None,
        Argument(
            metavar="RUN",
            help="A run's folder, an export, or a team's matches.jsonl. Default: the newest run.",
        ),
    ] = None,
    output: Annotated[
        ReplayFormat, Option("--format", help="How to print it.")
    ] = ReplayFormat.TEXT,
    debug: Annotated[
        str | None,
        Option(
            metavar="BOT",
            help="Put a player, or a newer file of it, through its positions, unconfined.",
        ),
    ] = None,
    sets: options.Sets = None,
    game: options.GameFile = None,
    hand: Annotated[int | None, Option(metavar="N", help="Only this hand, from 1.")] = None,
    move: Annotated[
        int | None, Option(metavar="N", help="Only this move of the hand, counted from 1.")
    ] = None,
    view: Annotated[
        str | None, Option(metavar="BOT", help="Show only what this player could see.")
    ] = None,
    prints: Annotated[
        bool | None,
        Option(
            "--prints/--no-prints",
            help="Show what the bots printed. Default: yes, except in a page made from a run.",
            show_default=False,
        ),
    ] = None,
) -> None:
    """Show one match, move by move.

    Example: arena replay --match 12 --debug mybot.py
    """
    from arena.cli.debugging import debug_match
    from arena.report.analysis.named_match import find_place, find_viewer, named, with_prints
    from arena.report.export_file import find_in_export
    from arena.report.html.page import replay_page
    from arena.report.terminal.positions import print_replay
    from arena.store.connection import FILE
    from arena.store.database import open_checked
    from arena.store.folder import REPORT, find_run

    if debug and output is ReplayFormat.HTML:
        raise UsageError("--debug works in the terminal. Leave out --format html.")
    if debug and view:
        raise UsageError("--debug gives its bot the view that it had. Leave out --view.")
    if sets and not debug:
        raise UsageError("--set is for a bot that plays again. Add --debug BOT.")
    with contextlib.ExitStack() as stack:
        database = dice = None
        if run and run.is_file() and run.name not in (FILE, REPORT):
            found, dice = find_in_export(run, match)
            options.name_stored_game(run, {found.game: ""}, game)
        else:
            database = stack.enter_context(open_checked(find_run(run, WORKING_FOLDER.results)))
            options.name_stored_game(database.folder, database.provenance["games"], game)
            found = named(database, database.record(match))
            # A page gets passed around, and a run holds both bots' output.
            if prints or output is ReplayFormat.TEXT:
                found = with_prints(database, found)
        if prints is False:
            found = found._replace(prints={})
        place, viewer = find_place(found, hand, move), find_viewer(found, view)
        if debug:
            debug_match(debug, found, database, dice, sets or [], place)
        elif output is ReplayFormat.HTML:
            streams.file_output().write(replay_page(found, place, viewer))
        else:
            print_replay(found, place, viewer)
