"""The commands about entries: new, check, submit and bots."""

import shlex
from typing import Annotated

import typer
from typer import Argument, Option

from arena.cli import options
from arena.cli.progress import say
from arena.errors import ArenaError
from arena.sandbox.limits import Limits
from arena.text import count, printable
from arena.workspace import WORKING_FOLDER


def new(
    name: Annotated[str, Argument(metavar="NAME", help="The bot's name, which is its file's.")],
    game: options.OneGame = options.DEFAULT_GAME,
) -> None:
    """Write a bot that already works, to start from.

    Example: arena new mybot --game combination
    """
    from arena.authoring.starter import write_starter

    path = write_starter(name, game)
    print(f"Wrote {path}. Try it with: arena check {shlex.quote(str(path))}")


def check(
    bot: options.OneBot,
    game: options.GamesToCheck = None,
    move_time: options.MoveTime = Limits.move_time,
    load_time: options.LoadTime = Limits.load_time,
    memory: options.Memory = Limits.memory,
    sandbox: options.Sandbox = options.SandboxMode.AUTO,
    fresh: options.Fresh = False,
) -> None:
    """Try a bot just as a run would, and explain any fault.

    Example: arena check mybot.py
    """
    from arena.authoring.check import check_bots
    from arena.entries.discovery import Finder, distinct_names
    from arena.games.registry import select_games

    limits = Limits(move_time, load_time, memory, sandbox.value, fresh)
    games = select_games(game) if game else []
    with Finder(WORKING_FOLDER.bots, say) as finder:
        bots = distinct_names(finder.many([bot]))
        say(f"Checking {bots[0].name if len(bots) == 1 else count(len(bots), 'bot')}...")
        verdicts = check_bots(bots, games, limits, WORKING_FOLDER, say)
    for verdict in verdicts:
        print(*verdict.lines(), sep="\n")
        print(f"{verdict.bot.name} {'failed' if verdict.faults else 'passed'}.")
    raise typer.Exit(int(any(verdict.faults for verdict in verdicts)))


def submit(
    bots: Annotated[
        list[str],
        Argument(metavar="BOT", help=f"{options.BOT_HELP} Or a folder or zip of bots."),
    ],
    replace: Annotated[
        bool, Option("--replace", help="Replace an entry of the same name.")
    ] = False,
    force: Annotated[
        bool, Option("--force", help="Enter a bot even if it fails its check.")
    ] = False,
    game: options.GamesToCheck = None,
    move_time: options.MoveTime = Limits.move_time,
    load_time: options.LoadTime = Limits.load_time,
    memory: options.Memory = Limits.memory,
    sandbox: options.Sandbox = options.SandboxMode.AUTO,
    fresh: options.Fresh = False,
) -> None:
    """Check bots, and copy those that pass into ./bots.

    Example: arena submit entries.zip --game combination
    """
    from arena.authoring.check import check_bots
    from arena.authoring.submit import enter_checked, first_fault
    from arena.entries.discovery import Finder, distinct_names
    from arena.games.registry import select_games

    limits = Limits(move_time, load_time, memory, sandbox.value, fresh)
    games = select_games(game) if game else []
    problems = []

    def skipped(message: str) -> None:
        problems.append(message)
        print(printable(message))

    with Finder(WORKING_FOLDER.bots, skipped, sorting_out=True) as finder:
        found = []
        for argument in bots:
            try:
                found += finder.many([argument])
            except ArenaError as error:
                if len(bots) == 1:
                    raise
                skipped(str(error))
        say(f"Checking {count(len(found), 'bot')}...")
        entered = 0
        for verdict in check_bots(
            distinct_names(found), games, limits, WORKING_FOLDER, say, thorough=False
        ):
            try:
                place = enter_checked(verdict, WORKING_FOLDER.bots, replace=replace, force=force)
                despite = f", though it fails: {first_fault(verdict)}" if verdict.faults else ""
                print(f"Entered {verdict.bot.name} as {place}{despite}")
                entered += 1
            except (ArenaError, OSError) as error:
                skipped(f"Refused {verdict.bot.name}: {error}")
    print(f"{entered} entered, {len(problems)} not.")
    raise typer.Exit(int(bool(problems)))


def bots() -> None:
    """List the installed bots, and those in ./bots.

    Example: arena bots
    """
    from arena.entries.discovery import Finder, distinct_names
    from arena.entries.packages import is_house
    from arena.report.terminal.console import plain_console, plain_table

    table = plain_table("Bot", "Kind", "From", left=range(3))
    with Finder(WORKING_FOLDER.bots, say) as finder:
        for bot in distinct_names(finder.everything()):
            kind = "entry" if bot.main else "house" if is_house(bot.target) else "installed"
            table.add_row(bot.name, kind, printable(bot.origin))
    plain_console().print(table)
