"""The command that tunes a bot's parameters, and its half of `arena resume`."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from arena.cli import options
from arena.cli.interrupts import INTERRUPTED, play_until_interrupted
from arena.cli.options import TableOrJson
from arena.cli.progress import Progress, say
from arena.cli.rules import rules_here
from arena.sandbox.limits import Limits
from arena.workspace import WORKING_FOLDER

if TYPE_CHECKING:
    from arena.play.execution import ExecutionOptions


def tune(
    context: typer.Context,
    bot: options.OneBot,
    against: Annotated[
        list[str] | None,
        Option(metavar="BOT", help="The search's opponent; repeatable. Default: the bot itself."),
    ] = None,
    matches: Annotated[
        int, Option(metavar="N", min=8, max=10**6, help="Matches for the search, in eights.")
    ] = 2000,
    duel_matches: Annotated[
        int, Option(metavar="N", min=1, max=10**7, help="The most for the closing duel.")
    ] = 10_000,
    game: options.OneGame = options.DEFAULT_GAME,
    seed: options.Seed = None,
    output: options.Format = TableOrJson.TABLE,
    sets: options.Sets = None,
    out: options.Out = None,
    move_time: options.MoveTime = Limits.move_time,
    load_time: options.LoadTime = Limits.load_time,
    memory: options.Memory = Limits.memory,
    sandbox: options.Sandbox = options.SandboxMode.AUTO,
    fresh: options.Fresh = False,
    workers: options.Workers = None,
    max_time: options.MaxTime = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Find better values for a bot's parameters, by playing.

    It searches the ranges that the bot declares, then tests what it found in a duel against the
    defaults. --set holds a parameter at one value.

    Example: arena tune mybot.py --game combination
    """
    from arena.runs.params import read_sets
    from arena.runs.tuning import session

    execution = options.execution(workers, max_time, scheduler)
    limits = Limits(move_time, load_time, memory, sandbox.value, fresh)
    games, limits = rules_here(context, [options.one_game(game).name], limits)
    request = session.TuneRequest(
        bot=bot,
        opponents=against or [],
        game=games[0],
        matches=matches,
        duel_matches=duel_matches,
        seed=seed,
        limits=limits,
        params=read_sets(sets or []),
        out=out,
    )
    _play_a_tune(lambda: session.start(request, execution, Progress, WORKING_FOLDER), output)


def resume_tune(folder: Path, execution: "ExecutionOptions") -> None:
    from arena.runs.tuning import session

    _play_a_tune(
        lambda: session.resume(folder, execution, Progress, WORKING_FOLDER), TableOrJson.TABLE
    )


def _play_a_tune(play: Callable[[], Path], output: TableOrJson) -> None:
    from arena.runs.tuning import sentences
    from arena.runs.tuning.finish import finish
    from arena.runs.tuning.outcome import TuneVerdict
    from arena.runs.tuning.terminal import print_outcome

    folder, interrupted = play_until_interrupted(play)
    outcome = finish(folder, hurried=interrupted)
    if output is TableOrJson.JSON:
        print(json.dumps(outcome.to_json(), indent=2))
        unfinished = outcome.verdict == TuneVerdict.UNFINISHED
        say(sentences.advice(outcome) if unfinished else f"Results: {folder}")
    else:
        print_outcome(outcome)
    if interrupted:
        raise typer.Exit(INTERRUPTED)
