"""The commands that read a stored run: report, export and replay."""

import contextlib
import json
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from arena.cli import options, streams
from arena.cli.progress import Progress
from arena.errors import UsageError
from arena.workspace import WORKING_FOLDER

if TYPE_CHECKING:
    from arena.report.analysis.named_match import Dice, NamedMatch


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


class ReviewFormat(StrEnum):
    TABLE = "table"
    JSON = "json"
    HTML = "html"


Matches = Annotated[
    Path | None,
    Argument(
        metavar="RUN",
        help="A run's folder, an export, or a team's matches.jsonl. Default: the newest run.",
    ),
]


def report(
    run: options.RunFolder = None,
    output: Annotated[
        ReportFormat, Option("--format", help="How to print it.")
    ] = ReportFormat.TABLE,
    by: Annotated[
        options.RankBy | None, Option(help="What gives the order. Default: the run's own.")
    ] = None,
    anchor: options.Anchor = None,
    head_to_head: Annotated[
        bool, Option("--head-to-head", help="Add how each bot did against each other.")
    ] = False,
    bot: Annotated[
        str | None, Option(metavar="NAME", help="Add this bot's record against each rival.")
    ] = None,
    game: options.GameFile = None,
) -> None:
    """Print a run's ranking, even while it is being played.

    Example: arena report --format markdown > ranking.md
    """
    from arena.report import tables
    from arena.report.analysis.summary import summarise
    from arena.report.html import page
    from arena.report.terminal.ranking_table import print_head_to_head, print_report
    from arena.store.database import Database
    from arena.store.folder import find_run
    from arena.store.settings import name_among

    if (head_to_head or bot) and output is not ReportFormat.TABLE:
        raise UsageError("--head-to-head and --bot are for the table. Leave out --format.")
    folder = find_run(run, WORKING_FOLDER.results)
    with Database(folder) as database:
        database.check_structure()  # and summarising checks every match
        options.name_stored_game(folder, database.provenance["games"], game)
        in_full = output in (ReportFormat.JSON, ReportFormat.HTML)
        summary = summarise(database, by and by.value, anchor, with_mistakes=in_full)
        match output:
            case ReportFormat.TABLE:
                bot = bot and name_among("--bot", bot, database.names)
                print_report(summary, folder)
                if head_to_head or bot:
                    print_head_to_head(summary, bot)
            case ReportFormat.JSON:
                print(json.dumps(summary.to_json(), indent=2, allow_nan=False))
            case ReportFormat.CSV:
                tables.write_ranking_csv(summary, streams.file_output())
            case ReportFormat.MARKDOWN:
                streams.file_output().write(tables.markdown(summary))
            case ReportFormat.HTML:
                streams.file_output().write(page.report_page(database, summary))


def export(
    run: Matches = None,
    output: Annotated[
        ExportFormat, Option("--format", help="How to print it.")
    ] = ExportFormat.JSONL,
    moves: Annotated[
        bool, Option("--moves", help="A line for each move, with its cost where that is known.")
    ] = False,
    timings: Annotated[
        bool, Option("--timings", help="Add each player's mean and worst time for a move.")
    ] = False,
    game: options.GameFile = None,
) -> None:
    """Print every match of a run, a line each.

    Example: arena export --format csv > matches.csv
    """
    from arena.report import tables
    from arena.report.analysis.judge import Judge
    from arena.store.database import open_checked
    from arena.store.folder import find_run

    if moves and timings:
        raise UsageError("A run keeps timings for each match, and not each move. Leave one out.")
    if not moves:
        is_csv = output is ExportFormat.CSV
        write = tables.write_matches_csv if is_csv else tables.write_matches_jsonl
        with open_checked(find_run(run, WORKING_FOLDER.results)) as database:
            write(database, streams.file_output(), timings=timings)
        return
    with _stored(run, game) as (names, total, matches), Progress() as progress:
        judges: defaultdict[str, Judge] = defaultdict(Judge)

        def rows() -> Iterator[dict[str, Any]]:
            for done, (match, _) in enumerate(matches):
                if not sys.stdout.isatty():
                    progress.progress(done, total, "")
                yield from tables.move_rows(match, judges[match.game])

        if output is ExportFormat.CSV:
            tables.write_moves_csv(rows(), names, streams.file_output())
        else:
            streams.file_output().writelines(json.dumps(row) + "\n" for row in rows())


def review(
    run: Matches = None,
    bot: Annotated[
        str | None,
        Option(metavar="NAME", help="Whose losses. Default, in a team's matches: the team's."),
    ] = None,
    losses: Annotated[
        int, Option(metavar="N", min=1, max=1000, help="How many, from the newest.")
    ] = 10,
    match: Annotated[int | None, Option(metavar="N", help="Only this match.")] = None,
    output: Annotated[
        ReviewFormat, Option("--format", help="How to print it.")
    ] = ReviewFormat.TABLE,
) -> None:
    """Show where a bot's losses turned.

    Example: arena review --bot mybot --format html > losses.html
    """
    from arena.authoring import review as reviewing

    with _stored(run, None) as (names, _, matches):
        bot, chosen = reviewing.losses_of(bot, names, matches, losses, match, streams.say)
    found = []
    with Progress("losses") as progress:
        for done, loss in enumerate(reviewing.review_all(chosen), 1):
            found.append(loss)
            progress.progress(done, len(chosen), "")
    if output is ReviewFormat.JSON:
        print(json.dumps([each._asdict() for loss in found for each in loss.turnings], indent=2))
    elif found and output is ReviewFormat.HTML:
        streams.file_output().write(reviewing.review_page(bot, found))
    elif found:
        reviewing.print_review(found)


@contextlib.contextmanager
def _stored(
    run: Path | None, game: str | None
) -> "Iterator[tuple[list[str], int, Iterable[tuple[NamedMatch, Dice | None]]]]":
    """The bots' names, the number of matches, and those. A team's file has its own dice."""
    from arena.report.analysis.named_match import named
    from arena.report.export_file import all_in_export
    from arena.store.database import open_checked
    from arena.store.folder import find_run

    if run and _is_an_export(run):
        matches = all_in_export(run)
        options.name_stored_game(run, {match.game: "" for match, _ in matches}, game)
        yield sorted({name for match, _ in matches for name in match.names}), len(matches), matches
        return
    with open_checked(find_run(run, WORKING_FOLDER.results)) as database:
        options.name_stored_game(database.folder, database.provenance["games"], game)
        records = database.records()
        yield database.names, database.count(), ((named(database, each), None) for each in records)


def _is_an_export(path: Path) -> bool:
    from arena.store.connection import FILE
    from arena.store.folder import REPORT

    return path.is_file() and path.name not in (FILE, REPORT)


def replay(
    match: Annotated[int, Option(metavar="N", help="The match's number, as in the export.")],
    run: Matches = None,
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
    sent_to: Annotated[
        str | None,
        Option("--input", metavar="BOT", help="Print the lines that this program was sent."),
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
    from arena.cli.debugging import debug_match, program_input
    from arena.report.analysis.named_match import find_place, find_viewer, named, with_prints
    from arena.report.export_file import find_in_export
    from arena.report.html.page import replay_page
    from arena.report.terminal.positions import print_replay
    from arena.store.database import open_checked
    from arena.store.folder import find_run

    if debug and output is ReplayFormat.HTML:
        raise UsageError("--debug works in the terminal. Leave out --format html.")
    if debug and view:
        raise UsageError("--debug gives its bot the view that it had. Leave out --view.")
    if sent_to and (debug or view or output is ReplayFormat.HTML):
        raise UsageError("--input prints lines alone. Leave out --debug, --view and --format.")
    if sets and not debug:
        raise UsageError("--set is for a bot that plays again. Add --debug BOT.")
    with contextlib.ExitStack() as stack:
        database = dice = None
        if run and _is_an_export(run):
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
        if sent_to:
            streams.file_output().write(program_input(sent_to, found, database, dice, place))
        elif debug:
            debug_match(debug, found, database, dice, sets or [], place)
        elif output is ReplayFormat.HTML:
            streams.file_output().write(replay_page(found, place, viewer))
        else:
            print_replay(found, place, viewer)
