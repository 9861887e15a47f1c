"""The arguments and options that several commands share, and `arena.toml`'s part in them."""

import os
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from arena.cli.streams import say
from arena.contest import folder_rules
from arena.contest.folder_rules import SETTINGS as SETTINGS
from arena.errors import UsageError
from arena.sandbox.limits import Limits

if TYPE_CHECKING:
    from arena.games.interface import Game
    from arena.play.execution import ExecutionOptions

DEFAULT_GAME = "playoff"


class SandboxMode(StrEnum):
    AUTO = "auto"
    REQUIRE = "require"
    OFF = "off"


class RankBy(StrEnum):
    TRUESKILL = "trueskill"
    POINTS = "points"
    SCORE = "score"


class TableOrJson(StrEnum):
    TABLE = "table"
    JSON = "json"


class RowFormat(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"


BOT_HELP = (
    "An installed name, a .py file, a notebook, a folder or an archive. NAME=PATH renames one."
)
OneBot = Annotated[str, Argument(metavar="BOT", help=BOT_HELP)]
RunFolder = Annotated[
    Path | None,
    Argument(metavar="RUN", help="A run's folder. Default: the newest under ./results."),
]
OneGame = Annotated[str, Option("--game", metavar="NAME", help="The rule set.")]
GameFile = Annotated[
    str | None,
    Option("--game", metavar="FILE", help="The game's file, if it has one. Default: arena.toml's."),
]
Opening = Annotated[
    int | None,
    Option(metavar="N", help="Random moves before the bots take over, in a game in one file."),
]
GamesToCheck = Annotated[
    list[str] | None,
    Option(
        "--game", metavar="NAME", help="A rule set; repeatable. Default: all that the bot enters."
    ),
]
Seed = Annotated[
    int | None, Option(metavar="N", help="Fixes every deal and random choice. Default: fresh.")
]
Workers = Annotated[
    int | None, Option(metavar="N", help="Matches played at once. Default: the usable cores.")
]
MoveTime = Annotated[float, Option(metavar="SECONDS", help="CPU time for each move.")]
LoadTime = Annotated[float, Option(metavar="SECONDS", help="CPU time for a bot to load.")]
Memory = Annotated[int, Option(metavar="MB", help="Memory for each bot.")]
Fresh = Annotated[
    bool, Option("--fresh", help="New processes and scratch folders for every match.")
]
MaxTime = Annotated[
    str | None,
    Option(metavar="DURATION", help="45s (or 45), 90m, 8h. Stop, resumably, after a whole round."),
]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Play on this Dask cluster.")]
LogSize = Annotated[
    float | None, Option(metavar="MB", help="How much of each bot's prints to keep. Default: 0.25.")
]
Sandbox = Annotated[
    SandboxMode, Option(help="Confine bots as far as this system can, fully or not at all.")
]
Out = Annotated[
    Path | None, Option(metavar="FOLDER", help="Where the run goes. Default: new, under ./results.")
]
Sets = Annotated[
    list[str] | None,
    Option("--set", metavar="BOT.NAME=VALUE", help="Give a bot's parameter a value; repeatable."),
]
By = Annotated[
    RankBy | None,
    Option(help="What gives the order. Default: trueskill, or score if the game asks."),
]
Encoding = Annotated[
    str, Option(metavar="NAME", help="Of a file of names that is not UTF-8, as in windows-1252.")
]
Anchor = Annotated[
    str | None, Option(metavar="BOT", help="Measure Elo, and its intervals, from this bot.")
]
Format = Annotated[TableOrJson, Option("--format", help="How to print the result.")]
Rows = Annotated[RowFormat, Option("--format", help="How to print it.")]


def one_game(name: str) -> "Game":
    from arena.games.registry import load_game, select_games

    chosen = select_games([name])
    if len(chosen) > 1:
        raise UsageError("Name one rule set. 'arena games' lists them.")
    return load_game(chosen[0])


def execution(
    workers: int | None, max_time: str | None, scheduler: str | None, log_size: float | None = None
) -> "ExecutionOptions":
    from arena.play.execution import ExecutionOptions, seconds_in

    return ExecutionOptions(workers, seconds_in(max_time), scheduler, log_size)


def rules_here(
    context: typer.Context, games: list[str], limits: Limits
) -> tuple[list[str], Limits]:
    """`games` and `limits` are what the command has without that file."""
    flags = [name for name in context.params if is_given(context, name)]
    return folder_rules.rules_here(games, limits, flags, say)


def contest_nearby() -> Path | None:
    """One that is around the working folder, or just inside it."""
    folders = [*Path.cwd().parents, *sorted(Path().iterdir())]
    return next((folder for folder in folders if os.path.isfile(folder / SETTINGS)), None)


def is_given(context: typer.Context, option: str) -> bool:
    source = context.get_parameter_source(option)
    return source is not None and source.name == "COMMANDLINE"


def name_stored_game(place: Path, digests: dict[str, str], given: str | None) -> None:
    if given or any(".py" in name.lower() for name in digests):
        from arena.contest import stored_game

        stored_game.name_stored_game(place, digests, given, say)
