"""The arguments and options that several commands share."""

from collections.abc import Callable
from enum import StrEnum
from functools import wraps
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from arena.errors import UsageError
from arena.sandbox.limits import Limits

if TYPE_CHECKING:
    from arena.games.interface import Game
    from arena.tournament.execution import ExecutionOptions

DEFAULT_GAME = "playoff"


class SandboxMode(StrEnum):
    AUTO = "auto"
    REQUIRE = "require"
    OFF = "off"


class TableOrJson(StrEnum):
    TABLE = "table"
    JSON = "json"


BOT_HELP = "An installed name, a .py file, or a folder or zip with bot.py. NAME=PATH renames one."
OneBot = Annotated[str, Argument(metavar="BOT", help=BOT_HELP)]
RunFolder = Annotated[
    Path | None,
    Argument(metavar="RUN", help="A run's folder. Default: the newest under ./results."),
]
OneGame = Annotated[str, Option("--game", metavar="NAME", help="The rule set.")]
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
Sandbox = Annotated[
    SandboxMode, Option(help="Confine bots as far as this system can, fully or not at all.")
]
Out = Annotated[
    Path | None, Option(metavar="FOLDER", help="Where the run goes. Default: new, under ./results.")
]
Format = Annotated[TableOrJson, Option("--format", help="How to print the result.")]


def one_game(name: str) -> "Game":
    from arena.games.registry import load_game, select_games

    chosen = select_games([name])
    if len(chosen) > 1:
        raise UsageError("Name one rule set. 'arena games' lists them.")
    return load_game(chosen[0])


def _limits(
    move_time: MoveTime = Limits.move_time,
    load_time: Annotated[
        float, Option(metavar="SECONDS", help="CPU time for a bot to load.")
    ] = Limits.load_time,
    memory: Annotated[int, Option(metavar="MB", help="Memory for each bot.")] = Limits.memory,
    sandbox: Sandbox = SandboxMode.AUTO,
    fresh: Annotated[
        bool, Option("--fresh", help="New processes and scratch folders for every match.")
    ] = Limits.fresh,
) -> Limits:
    return Limits(move_time, load_time, memory, sandbox.value, fresh)


def _execution(
    workers: Workers = None,
    max_time: Annotated[
        str | None,
        Option(
            metavar="DURATION", help="45s (or 45), 90m, 8h. Stop, resumably, as a round closes."
        ),
    ] = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Play on this Dask cluster.")
    ] = None,
) -> "ExecutionOptions":
    from arena.tournament.execution import ExecutionOptions
    from arena.tournament.request import seconds_in

    return ExecutionOptions(workers, seconds_in(max_time), scheduler)


_GROUPS: dict[str, Callable[..., object]] = {"limits": _limits, "execution": _execution}


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer a parameter named `limits` or `execution` as the options that make it up."""
    own = signature(command).parameters
    groups = {name: signature(_GROUPS[name]).parameters for name in own if name in _GROUPS}

    @wraps(command)
    def gathered(**given: Any) -> None:
        for name, members in groups.items():
            given[name] = _GROUPS[name](**{member: given.pop(member) for member in members})
        command(**given)

    spread = [
        parameter.replace(kind=Parameter.KEYWORD_ONLY)
        for name in own
        for parameter in groups.get(name, {name: own[name]}).values()
    ]
    vars(gathered)["__signature__"] = Signature(spread)
    gathered.__annotations__ = {parameter.name: parameter.annotation for parameter in spread}
    return gathered
