"""The commands about entries: new, check, submit and bots."""

import contextlib
import os
import shlex
import sys
from collections import Counter
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from arena.cli import options, streams
from arena.cli.contest.common import contest_here, print_rows, tell
from arena.cli.options import SETTINGS, RowFormat, contest_nearby, is_given, rules_here
from arena.cli.progress import Progress
from arena.cli.streams import say
from arena.errors import ArenaError, UsageError
from arena.sandbox.limits import Limits
from arena.text import count, printable
from arena.workspace import WORKING_FOLDER

if TYPE_CHECKING:
    from arena.authoring.submit import Receipt

_LINES_SHOWN = 80  # of a server's check, which ends with all that the bot printed


class StarterLanguage(StrEnum):
    PYTHON = "python"
    C = "c"
    CPP = "cpp"
    RUST = "rust"
    GO = "go"
    JAVA = "java"
    JAVASCRIPT = "javascript"


def new(
    context: typer.Context,
    name: Annotated[str, Argument(metavar="NAME", help="The bot's name, which is its file's.")],
    game: options.OneGame = options.DEFAULT_GAME,
    language: Annotated[
        StarterLanguage | None, Option(case_sensitive=False, help="Default: python.")
    ] = None,
    new_game: Annotated[
        bool, Option("--new-game", help="Write a game in one file, in place of a bot.")
    ] = False,
) -> None:
    """Write a bot that already works, to start from.

    Example: arena new mybot --game combination
    """
    from arena.authoring.starter import write_game, write_starter
    from arena.games.registry import game_names, select_games

    if new_game:
        if is_given(context, "game") or language not in (None, StarterLanguage.PYTHON):
            raise UsageError("--new-game writes a game in Python. Leave out --game and --language.")
        path = write_game(name)
        print(f"Wrote {path}. Try it with: arena check-game {shlex.quote(str(path))}")
        return
    if not is_given(context, "game"):
        [game], _ = rules_here(context, [game], Limits())
    path = write_starter(name, game, language and language.value)
    must_name = is_given(context, "game") and not {*select_games([game])} <= {*game_names()}
    command = shlex.join(["arena", "check", str(path), *["--game", game] * must_name])
    print(f"Wrote {path}. Try it with: {command}")


def check(
    context: typer.Context,
    bot: options.OneBot,
    game: options.GamesToCheck = None,
    move_time: options.MoveTime = Limits.move_time,
    load_time: options.LoadTime = Limits.load_time,
    memory: options.Memory = Limits.memory,
    sandbox: options.Sandbox = options.SandboxMode.AUTO,
    fresh: options.Fresh = False,
    sets: options.Sets = None,
    profile: Annotated[
        bool, Option("--profile", help="Also show where a Python bot's time goes.")
    ] = False,
) -> None:
    """Try a bot just as a run would, and explain any fault.

    Example: arena check mybot.py
    """
    from arena.authoring.check import check_bots
    from arena.entries.candidate import distinct_names
    from arena.entries.discovery import Finder
    from arena.entries.languages import is_program
    from arena.games.registry import select_games
    from arena.runs.params import read_sets, with_params

    limits = Limits(move_time, load_time, memory, sandbox.value, fresh)
    games, limits = rules_here(context, select_games(game) if game else [], limits)
    with Finder(WORKING_FOLDER.bots, say, shows_notes=True) as finder:
        if not (bots := distinct_names(finder.many([bot]))):
            raise ArenaError(f"{bot} holds no bot that can be checked.")
        as_one = _as_one_entry(bot) if len(bots) > 1 and not bots[0].author else ""
        bots = with_params(bots, read_sets(sets or []), limits, WORKING_FOLDER, say)
        say(f"Checking {bots[0].name if len(bots) == 1 else count(len(bots), 'bot')}...")
        if profile and any(bot.main and is_program(bot.main) for bot in bots):
            say("--profile works on Python bots. For another language, use its own profiler.")
        verdicts = check_bots(bots, games, limits, WORKING_FOLDER, say, profile=profile)
    for verdict in verdicts:
        print(*verdict.lines(), sep="\n")
        print(f"{verdict.bot.name} {'failed' if verdict.faults else 'passed'}.")
    if as_one:
        say(f"{bot} holds {len(bots)} bots, and each was checked by itself. {as_one}")
    raise typer.Exit(int(any(verdict.faults for verdict in verdicts)))


def _as_one_entry(folder: str) -> str:
    """What becomes of a folder of several bots if one author hands it in."""
    from arena.entries.discovery import Finder

    with Finder(WORKING_FOLDER.bots, lambda _: None) as finder:
        try:
            bot = finder.one(folder)
        except ArenaError as error:
            return f"As one author's entry, {error}"
    command = f"arena check {shlex.quote(f'{bot.name}={folder}')}"
    return f"As one author's entry, its main file is {bot.main_in_home}. To try that: {command}"


def submit(
    context: typer.Context,
    bots: Annotated[
        list[str],
        Argument(
            metavar="BOT",
            help=f"{options.BOT_HELP} Or a folder or archive of bots, or a platform's download.",
        ),
    ],
    replace: Annotated[
        bool, Option("--replace", help="Replace an entry of the same name.")
    ] = False,
    force: Annotated[
        bool, Option("--force", help="Enter a bot even if it fails its check.")
    ] = False,
    main: Annotated[
        list[str] | None,
        Option(metavar="FILE", help="Take this as an entry's main file; repeatable."),
    ] = None,
    team: Annotated[
        str | None, Option(metavar="NAME", help="In a contest: the team, or a member, whose it is.")
    ] = None,
    at: Annotated[
        str | None, Option(metavar="TIME", help="In a contest: when it was handed in.")
    ] = None,
    times: Annotated[
        Path | None, Option(metavar="FILE", help="In a contest: a sheet of when each came.")
    ] = None,
    encoding: Annotated[
        str | None, Option(metavar="NAME", help="Of that sheet, if it is not UTF-8.")
    ] = None,
    to: Annotated[
        str | None, Option(metavar="URL", help="Upload to a contest's server: give your link.")
    ] = None,
    comment: Annotated[
        str, Option(metavar="TEXT", help="With --to: what has changed, for your team's page.")
    ] = "",
    output: options.Rows = RowFormat.TABLE,
    game: options.GamesToCheck = None,
    move_time: options.MoveTime = Limits.move_time,
    load_time: options.LoadTime = Limits.load_time,
    memory: options.Memory = Limits.memory,
    sandbox: options.Sandbox = options.SandboxMode.AUTO,
    fresh: options.Fresh = False,
) -> None:
    """Check bots, and enter those that pass, in ./bots or in a contest.

    Example: arena submit entries.zip --game combination
    """
    if to is not None:
        if team or at or times or force or main:
            raise UsageError(
                "With --to, your link says whose it is and the server checks it. Give just the bot."
            )
        raise typer.Exit(_upload(bots, to, comment, output))
    if comment:
        raise UsageError("--comment goes to a contest's server with an upload. Add --to LINK.")

    from arena.authoring.check import quick_check
    from arena.authoring.submit import REFUSED, SKIPPED, UNCHANGED, BotsFolder, Keeper, take_in
    from arena.entries.candidate import Skipped
    from arena.entries.discovery import Finder, Named
    from arena.games.registry import select_games

    limits = Limits(move_time, load_time, memory, sandbox.value, fresh)
    games, limits = rules_here(context, select_games(game) if game else [], limits)
    in_contest = SETTINGS.is_file() or Path("contest.sqlite").exists()
    if (team or at or times) and not in_contest:
        raise UsageError(
            "--team, --at and --times are for a contest, and this folder has no arena.toml. "
            "Go to the contest's folder, or start one with: arena contest init"
        )
    if at and times:
        raise UsageError("--at gives one time for all, and --times one for each. Leave one out.")
    if not in_contest and (nearby := contest_nearby()):
        say(f"This goes to bots/ here. To enter the contest in {nearby}, go to that folder first.")
    skipped: list[Skipped] = []
    with (
        contest_here() if in_contest else contextlib.nullcontext() as contest,
        Finder(WORKING_FOLDER.bots, say, sorting_out=skipped.append, mains=main or []) as finder,
        Progress("bots") as progress,
    ):
        is_one = len(bots) == 1 and os.path.isdir(bots[0])
        found = finder.many([Named(team, bots[0])] if team and is_one else bots)
        taken = {bot.main.name for bot in found if bot.main}
        for unused in (file for file in main or [] if Path(file).name not in taken):
            say(f"No entry has a {unused} that offers play, so --main {unused} changes nothing.")
        keeper: Keeper
        if contest:
            from arena.contest.handing_in.intake import Intake, times_from

            if not contest.settings.roster:
                say(
                    "This enters the contest in this folder. To hand in to a server, add --to LINK."
                )
            paths = str(Path(bots[0])), bots[0].partition("=")[2]
            is_alone = len(bots) == len(found) == 1 and not skipped and found[0].origin in paths
            when = contest.read_past_time(at) if at else None
            time_of = times_from(contest, times, encoding) if times else None
            keeper = Intake(contest, team, when, time_of, is_alone, bool(main), force)
            games, workspace = games or [contest.settings.game], contest.workspace
        else:
            keeper = BotsFolder(WORKING_FOLDER.bots, replace=replace, force=force)
            workspace = WORKING_FOLDER
        say(f"Checking {count(len(found), 'bot')}...")
        receipts = take_in(found, skipped, keeper, quick_check(games, limits, workspace, progress))
    _print_receipts(receipts, output, in_contest=in_contest)
    failures = (REFUSED, SKIPPED) if in_contest or replace else (REFUSED, SKIPPED, UNCHANGED)
    raise typer.Exit(int(any(each.outcome in failures for each in receipts)))


def _upload(bots: list[str], address: str, comment: str, output: RowFormat) -> int:
    """Returns the exit status."""
    from arena.authoring.upload import Server

    if len(bots) > 1:
        raise UsageError("--to sends one bot. If it has several files, name their folder.")
    sys.stdout = streams.forgiving(sys.stdout)
    server = Server(address)
    sent = server.upload(bots[0], comment)
    name = f"version {sent.version} of {sent.team}"
    say(f"Received at {sent.submitted_at} as {name}, with SHA-256 {sent.digest}.")
    if is_new := sent.status == "checking":
        say("Waiting for its check. If you stop waiting, the upload still stands.")
    version = server.checked(sent)
    is_accepted = version.status == "accepted"
    if output is RowFormat.TABLE:
        lines = printable((version.check or version.detail).rstrip(), keep="\n\t").split("\n")
        more = [f"... and {len(lines) - _LINES_SHOWN:,} more lines, which the site shows."]
        print("\n".join(lines[:_LINES_SHOWN] + more * (len(lines) > _LINES_SHOWN)))
        late = " It is late." * (version.late == "yes")
        late += " It does not count for the final." * (is_accepted and not version.counts)
        tell(f"{version.status.capitalize()} {name}.{late}")
    else:
        from arena.authoring.submit import ENTERED, REFUSED, REPLACED, UNCHANGED, Receipt, in_a_row

        outcome = REFUSED if not is_accepted else ENTERED if version.version == 1 else REPLACED
        plays = f"Plays {version.file} ({version.language})." if version.file else ""
        detail = in_a_row(version.detail, plays, version.note)
        team, outcome = version.team, outcome if is_new else UNCHANGED
        receipt = Receipt(bots[0], team, outcome, detail, team, version.version)
        _print_receipts([receipt], output, in_contest=True)
    return int(not is_accepted)


def _print_receipts(receipts: "list[Receipt]", output: RowFormat, *, in_contest: bool) -> None:
    from arena.authoring.submit import ENTERED, REFUSED, REPLACED, SKIPPED, UNCHANGED, in_a_row

    receipts = [each._replace(detail=in_a_row(each.detail, each.advice)) for each in receipts]
    if output is not RowFormat.TABLE:
        columns = ("source", "bot", "outcome", "detail", *("team", "version") * in_contest)
        print_rows(columns, [each._asdict() for each in receipts], output)
        return
    for each in receipts:
        what = f"{each.label}, from {each.source}" if each.label else each.source
        stop = ":" if each.outcome in (REFUSED, SKIPPED) else "."
        tell(f"{each.outcome.capitalize()} {what}{stop} {each.detail}".strip())
    entries = {(each.outcome, each.label or each.source) for each in receipts}
    counts = Counter(outcome for outcome, _ in entries)  # a group counts once
    others = [f"{counts[each]} {each}" for each in (REPLACED, UNCHANGED) if counts[each]]
    parts = [f"{counts[ENTERED]} entered", *others, f"{counts[REFUSED] + counts[SKIPPED]} not"]
    tell(f"{', '.join(parts)}.")


def bots() -> None:
    """List the installed bots, and those in ./bots.

    Example: arena bots
    """
    from arena.entries.candidate import distinct_names
    from arena.entries.discovery import Finder
    from arena.entries.packages import is_house
    from arena.report.terminal.console import plain_console, plain_table

    table = plain_table("Bot", "Kind", "From", left=range(3))
    with Finder(WORKING_FOLDER.bots, say) as finder:
        field = distinct_names(finder.everything())
        for bot in field:
            kind = "entry" if bot.main else "house" if is_house(bot.target) else "installed"
            table.add_row(bot.name, kind, printable(bot.origin))
        for bot in finder.only_when_named:
            is_taken = bot.name in [each.name for each in field]
            table.add_row("house/" * is_taken + bot.name, "house, if named", bot.origin)
    plain_console().print(table)
