"""The commands that read a contest: its standings, feedback, marks and the rest."""

import json
import textwrap
from enum import StrEnum
from pathlib import Path
from typing import Annotated
from urllib.parse import urlsplit

from typer import Argument, Option

from arena.cli import options
from arena.cli.contest.common import (
    WHO_HELP,
    CsvOrJson,
    contest_here,
    print_rows,
    print_standings,
    tell,
)
from arena.cli.options import RowFormat, TableOrJson
from arena.cli.progress import Progress
from arena.cli.streams import say
from arena.errors import UsageError
from arena.text import count, listed, printable

CsvFormat = Annotated[CsvOrJson, Option("--format", help="How to print it.")]
_PAIRS_SHOWN, _PASSAGES_SHOWN, _LINES_SHOWN = 10, 2, 12
_THIS_MACHINE = ("127.0.0.1", "localhost", "::1")


def standings(output: options.Rows = RowFormat.TABLE) -> None:
    """Print the ladder's ranking.

    Example: arena contest standings --format csv
    """
    from arena.contest.ladder.standings import refit, standings

    with contest_here(check=False) as contest:
        refit(contest)
        found = standings(contest)
    if output is RowFormat.TABLE:
        print_standings(found)
    elif output is RowFormat.JSON:
        print(json.dumps(found.to_json(), indent=2))
    else:
        print_rows(found.keys, found.to_json()["ranking"], output)


def versions(
    who: Annotated[str | None, Argument(metavar="WHO", help=f"{WHO_HELP} Default: all.")] = None,
    output: options.Rows = RowFormat.TABLE,
) -> None:
    """List the versions, with their times, senders and checks.

    Example: arena contest versions owls
    """
    from arena.contest.listing import VERSION_COLUMNS, version_rows
    from arena.contest.people.teams import teams_called

    with contest_here(check=False) as contest:
        rows = version_rows(contest, teams_called(contest, who))
    brief = ("team", "version", "status", "file", "submitted_at", "late", "counts")
    print_rows(brief if output is RowFormat.TABLE else VERSION_COLUMNS, rows, output)
    for row in rows if who and output is RowFormat.TABLE else ():
        plays = f"Plays {row['files']} ({row['language']})." if row["files"] else "It has no files."
        tell(
            f"Version {row['version']}, from {row['sender']}: {row['detail']} {plays} {row['note']}"
        )


def feedback(
    out: Annotated[
        Path | None,
        Option(metavar="FOLDER", help="Where each team's folder goes. Default: feedback."),
    ] = None,
    moodle: Annotated[
        Path | None, Option(metavar="ZIP", help="Write a zip of feedback files for Moodle.")
    ] = None,
    no_groups: Annotated[
        bool, Option("--no-groups", help="Say that the Moodle assignment was not group work.")
    ] = False,
) -> None:
    """Write what each team needs in order to improve.

    Example: arena contest feedback --out feedback
    """
    from arena.contest.marking.feedback import INDEX, NO_GROUPS, NO_NUMBER, Feedback

    with contest_here() as contest, Progress("teams") as progress:
        for path in filter(None, (out, moodle)):
            contest.check_is_private(path)
        if out and out.resolve() == contest.folder.resolve():
            raise UsageError("Give --out a folder of its own, as in: --out feedback")
        written = Feedback(contest, progress, no_groups=no_groups)
        if moodle:
            missing = written.write_zip(moodle, for_moodle=True)
            if missing:
                names = listed([team.name for team in missing], "team")
                say(f"Left out: {names}. {NO_NUMBER} {NO_GROUPS}")
            tell(f"Wrote {moodle}. In Moodle, choose 'Upload multiple feedback files in a zip'.")
        if out or not moodle:
            try:
                stale = written.write_folders(out := out or Path("feedback"))
            except KeyboardInterrupt:
                progress.tell(f"Interrupted, so {out} is incomplete. Type the command again.")
                raise
            if stale:
                say(f"Send these to nobody, since their teams are gone: {', '.join(stale)}.")
            tell(f"Wrote feedback for {count(len(written.teams), 'team')} in {out}.")
            tell(f"{out / INDEX} says whose each folder is. Keep it to yourself.")


class Gradebook(StrEnum):
    CANVAS = "canvas"
    MOODLE = "moodle"


def grades(
    output: CsvFormat = CsvOrJson.CSV,
    gradebook: Annotated[
        Gradebook | None, Option(help="Print just the marks, as this platform imports them.")
    ] = None,
) -> None:
    """Print a row of evidence for each person, to give marks by.

    Example: arena contest grades > marks.csv
    """
    from arena.contest.marking.marks import Marks, caution_for_gradebook

    with contest_here() as contest:
        marks = Marks(contest)
        rows = marks.rows()
        print_rows(*marks.table(rows, gradebook), output)
    if gradebook and (caution := caution_for_gradebook(rows)):
        say(f"{caution} To see them, leave out --gradebook.")
    say(
        f"These rows are from {marks.source}."
        if marks.final
        else "These rows are from the ladder, since no final counts yet."
    )


def similar(
    earlier: Annotated[
        list[Path] | None, Option(metavar="FOLDER", help="Earlier years' entries; repeatable.")
    ] = None,
    handout: Annotated[
        list[Path] | None, Option(metavar="PATH", help="Code that you handed out; repeatable.")
    ] = None,
    least: Annotated[
        float, Option(metavar="SHARE", min=0.05, max=1, help="List pairs at least this alike.")
    ] = 0.3,
    output: options.Format = TableOrJson.TABLE,
) -> None:
    """List the teams whose source is alike, with the passages.

    Example: arena contest similar --earlier last-year
    """
    from arena.contest.copying.similar import CAUTION, as_json, find_similar

    with contest_here() as contest:
        with Progress("versions") as progress:
            pairs = find_similar(
                contest, progress, earlier=earlier or [], handouts=handout or [], least=least
            )
        if output is TableOrJson.JSON:
            print(json.dumps(as_json(contest, pairs), indent=2))
            return
    for number, pair in enumerate(pairs):
        sides = [f"{team} ({label})" for team, label in zip(pair.teams, pair.labels, strict=True)]
        tell(f"{pair.similarity:4.0%}  {' and '.join(sides)}")
        for passage in pair.passages[:_PASSAGES_SHOWN] if number < _PAIRS_SHOWN else ():
            for team, excerpt in zip(pair.teams, passage, strict=True):
                tell(
                    f"      {team}, {excerpt.file}, lines {excerpt.first_line}-{excerpt.last_line}:"
                )
                text = "\n".join(excerpt.text.split("\n")[:_LINES_SHOWN])
                print(textwrap.indent(printable(text, keep="\n\t"), "      | ", lambda _: True))
            print()
    tell(
        f"{CAUTION} --format json has every passage."
        if pairs
        else f"No two teams are {least:.0%} alike, of those compared. "
        "That is not proof that none copied."
    )


def finals(
    use: Annotated[
        int | None, Option(metavar="N", min=0, help="Make this final count; 0 for none.")
    ] = None,
    output: options.Format = TableOrJson.TABLE,
) -> None:
    """List the finals, with all that an appeal may ask for.

    Example: arena contest finals --format json
    """
    from arena.contest.actions import choose_final
    from arena.contest.listing import final_rows

    with contest_here() as contest:
        if use is not None:
            say(choose_final(contest, use))
        rows = final_rows(contest)
    if output is TableOrJson.JSON:
        print(json.dumps(rows, indent=2))
    else:
        print_rows(
            ("final", "started", "pairing", "complete", "counts", "published", "folder"),
            rows,
            output,
        )


def links(
    renew: Annotated[
        str | None,
        Option(metavar="WHO", help="First revoke a person's link, a team's, or the organiser's."),
    ] = None,
    url: Annotated[
        str | None, Option(metavar="ADDRESS", help="The server's public address.")
    ] = None,
    organiser: Annotated[
        bool, Option("--organiser", help="Give the organiser's link instead.")
    ] = False,
    output: CsvFormat = CsvOrJson.CSV,
) -> None:
    """Print each person's own link to the server, for a mail merge.

    Example: arena contest links > links.csv
    """
    from arena.contest.people import links
    from arena.contest.settings import public_address

    address = url and public_address(url)
    with contest_here() as contest:
        if renew:
            links.renew(contest, holders := links.holders_called(contest, renew))
            say(f"Renewed {count(len(holders), 'link')}. The old ones no longer work.")
            organiser |= holders == [links.Holder()]
        found = (
            links.links_for(contest, [links.Holder()], address)
            if organiser
            else links.all_links(contest, address)
        )
        if urlsplit(address or links.address_of_server(contest)).hostname in _THIS_MACHINE:
            say("These links work on this machine alone. Set url in arena.toml, or give --url.")
    print_rows(links.Link._fields, [row._asdict() for row in found], output)


def log(
    most: Annotated[int, Option(metavar="N", min=1, max=10**7, help="The newest so many.")] = 100,
    output: options.Rows = RowFormat.TABLE,
) -> None:
    """List what has been done that can change a result.

    Example: arena contest log
    """
    from arena.contest.listing import event_rows

    with contest_here(check=False) as contest:
        print_rows(("time", "who", "team", "what"), event_rows(contest, most)[::-1], output)


def backup(file: Annotated[Path, Argument(metavar="ZIP", help="The file to write.")]) -> None:
    """Zip the whole folder, even while the contest is running.

    Example: arena contest backup ../spring-week3.zip
    """
    from arena.contest.backup import back_up

    back_up(Path(), file)
    tell(f"Wrote {file}. It holds everyone's source and links, so keep it private.")
