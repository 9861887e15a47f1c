"""The commands that play matches: run, resume, duel and tune."""

import json
from collections.abc import Callable
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from arena.cli import options
from arena.cli.options import TableOrJson, rules_here
from arena.cli.progress import Progress
from arena.cli.streams import INTERRUPTED, play_until_interrupted, say
from arena.errors import UsageError
from arena.games.registry import base_name, is_file, options_in
from arena.ratings.sequential import NOT_STRONGER, STRONGER, UNDECIDED, Hypotheses
from arena.sandbox.limits import Limits
from arena.workspace import WORKING_FOLDER, Workspace

if TYPE_CHECKING:
    from arena.play.execution import ExecutionOptions
    from arena.report.analysis.summary import Summary
    from arena.runs.request import Request

_DUEL_STATUS = {STRONGER: 0, NOT_STRONGER: 3, UNDECIDED: 4}


class PairingName(StrEnum):
    ROUND_ROBIN = "round-robin"
    ADAPTIVE = "adaptive"
    SWISS = "swiss"
    KNOCKOUT = "knockout"


class RatingMethod(StrEnum):
    WHOLE_RUN = "whole-run"
    ONLINE = "online"


def run(
    context: typer.Context,
    bots: Annotated[
        list[str] | None,
        Argument(
            metavar="BOT",
            help=f"{options.BOT_HELP} Or a folder or zip of bots. "
            "Default: every installed bot, and those in ./bots.",
        ),
    ] = None,
    game: Annotated[
        list[str] | None,
        Option(
            metavar="NAME", help="A rule set, a game's file, or all; repeatable. Default: playoff."
        ),
    ] = None,
    opening: options.Opening = None,
    rounds: Annotated[
        int | None,
        Option(
            metavar="N",
            help="Deals to play; in a knockout, the most matches in a tie. Default: 100.",
        ),
    ] = None,
    seed: options.Seed = None,
    out: options.Out = None,
    gauntlet: Annotated[
        list[str] | None, Option(metavar="BOT", help="Play only this bot's pairings; repeatable.")
    ] = None,
    deals: Annotated[
        str | None,
        Option(
            metavar="FILE", help="Play these deals, two rounds each; all is every PLAY-OFF starter."
        ),
    ] = None,
    reuse: Annotated[
        Path | None, Option(metavar="RUN", help="Take this run's seed, and its unchanged matches.")
    ] = None,
    pairing: Annotated[PairingName, Option(help="Who meets whom.")] = PairingName.ROUND_ROBIN,
    seeding: Annotated[
        Path | None,
        Option(metavar="RUN", help="Seed a knockout from this ranking, or from a file of names."),
    ] = None,
    encoding: options.Encoding = "utf-8",
    rating: Annotated[
        RatingMethod, Option(help="Fit TrueSkill to the whole run, or update it match by match.")
    ] = RatingMethod.WHOLE_RUN,
    by: options.By = None,
    anchor: options.Anchor = None,
    sets: options.Sets = None,
    move_time: options.MoveTime = Limits.move_time,
    load_time: options.LoadTime = Limits.load_time,
    memory: options.Memory = Limits.memory,
    sandbox: options.Sandbox = options.SandboxMode.AUTO,
    fresh: options.Fresh = False,
    workers: options.Workers = None,
    max_time: options.MaxTime = None,
    scheduler: options.Scheduler = None,
    log_size: options.LogSize = None,
) -> None:
    """Play the bots against each other, and rank them.

    Example: arena run --rounds 1000
    """
    from arena.games.registry import select_games
    from arena.runs import session
    from arena.runs.params import read_sets
    from arena.runs.request import Request
    from arena.runs.seeding import read_seeding
    from arena.store.folder import find_run

    execution = options.execution(workers, max_time, scheduler, log_size)
    limits = Limits(move_time, load_time, memory, sandbox.value, fresh)
    games, limits = rules_here(context, select_games(game or [options.DEFAULT_GAME]), limits)
    names = read_seeding(seeding, games, WORKING_FOLDER.results, encoding) if seeding else None
    request = Request(
        bots=bots or None,
        games=games,
        opening=opening,
        rounds=rounds,
        seed=seed,
        limits=limits,
        gauntlets=gauntlet or [],
        deals=deals,
        pairing=pairing.value,
        seeding=names,
        rating=rating.value,
        by=by and by.value,
        anchor=anchor,
        reuse=reuse and find_run(reuse, WORKING_FOLDER.results),
        out=out,
        params=read_sets(sets or []),
    )
    _play(partial(session.start, request, execution))


def resume(
    run: options.RunFolder = None,
    workers: options.Workers = None,
    max_time: options.MaxTime = None,
    scheduler: options.Scheduler = None,
    log_size: options.LogSize = None,
    game: options.GameFile = None,
) -> None:
    """Finish a run or a tune that was cut short.

    Example: arena resume results/2026-03-01-210000
    """
    from arena.runs import session
    from arena.store.database import Database
    from arena.store.folder import find_run, find_tune

    execution = options.execution(workers, max_time, scheduler, log_size)
    if tune := find_tune(run, WORKING_FOLDER.results):
        from arena.runs.tuning.plan import TunePlan

        options.name_stored_game(tune, TunePlan.read(tune).provenance["games"], game)
        resume_tune(tune, execution)
    else:
        with Database(folder := find_run(run, WORKING_FOLDER.results)) as database:
            options.name_stored_game(folder, database.provenance["games"], game)
        _play(partial(session.resume, folder, execution))


def duel(
    context: typer.Context,
    new: Annotated[str, Argument(metavar="A", help=f"The bot on test. {options.BOT_HELP}")] = "",
    old: Annotated[str, Argument(metavar="B", help="The bot to beat.")] = "",
    game: options.OneGame = options.DEFAULT_GAME,
    opening: options.Opening = None,
    seed: options.Seed = None,
    output: options.Format = TableOrJson.TABLE,
    by: Annotated[
        options.RankBy | None,
        Option(
            help="With score, it tests the margins, in normalised Elo. Default: the game's own."
        ),
    ] = None,
    elo0: Annotated[
        float, Option(metavar="ELO", help="A gain that is too small.")
    ] = Hypotheses.elo0,
    elo1: Annotated[
        float, Option(metavar="ELO", help="A gain that is worth finding.")
    ] = Hypotheses.elo1,
    alpha: Annotated[
        float, Option(metavar="RATE", help="False yeses at --elo0.")
    ] = Hypotheses.alpha,
    beta: Annotated[float, Option(metavar="RATE", help="False noes at --elo1.")] = Hypotheses.beta,
    max_matches: Annotated[
        int | None,
        Option(metavar="N", min=1, max=10**7, help="Stop here, undecided. Default: 10,000."),
    ] = None,
    reuse: Annotated[
        Path | None, Option(metavar="RUN", help="Go on with this undecided duel, and its bots.")
    ] = None,
    exit_status: Annotated[
        bool, Option("--exit-status", help="Exit with 0 if stronger, 3 if not, 4 if undecided.")
    ] = False,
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
    log_size: options.LogSize = None,
) -> None:
    """Is A stronger than B? Plays until it knows.

    Example: arena duel new.py old.py --game combination
    """
    from arena.runs import session
    from arena.runs.params import read_sets
    from arena.runs.request import DUEL_MATCHES, Request, duel_going_on
    from arena.store.database import Database
    from arena.store.folder import find_run

    if not (new and old) and (new or not reuse):
        raise UsageError("A duel needs two bots, as in: arena duel new.py old.py")
    execution = options.execution(workers, max_time, scheduler, log_size)
    limits = Limits(move_time, load_time, memory, sandbox.value, fresh)
    if reuse:
        with Database(reuse := find_run(reuse, WORKING_FOLDER.results)) as earlier:
            file = game if options.is_given(context, "game") and is_file(game) else None
            options.name_stored_game(reuse, earlier.provenance["games"], file)
        games = [options.one_game(game).name]
    else:
        games, limits = rules_here(context, [options.one_game(game).name], limits)
    request = Request(
        bots=[new, old] if new else [],
        games=games,
        opening=opening,
        rounds=max_matches or DUEL_MATCHES,
        reuse=reuse,
        seed=seed,
        limits=limits,
        duel=Hypotheses(elo0, elo1, alpha, beta),
        by=by and by.value,
        out=out,
        params=read_sets(sets or []),
    )
    if reuse:
        asked, request = request, duel_going_on(request, max_matches)
        _check_it_is_the_same_duel(context, asked, request)
        if not new:
            say("It goes on with that duel's own copies of the bots, without any later edit.")
    summary = _play(partial(session.start, request, execution), output)
    if exit_status and summary.duel:
        raise typer.Exit(_DUEL_STATUS[summary.duel.verdict])


def _check_it_is_the_same_duel(context: typer.Context, asked: "Request", stored: "Request") -> None:
    """A test that is changed once its results have been seen no longer keeps its error rates."""
    from arena.runs.request import with_opening

    def by_option(request: "Request", game: str) -> dict[str, object]:
        options_of_game = options_in(with_opening(game, request.opening))
        stated = vars(request.limits) | vars(request.duel) | {"by": request.by}
        return stated | {"game": base_name(game), "opening": options_of_game.get("opening")}

    game = (asked if options.is_given(context, "game") else stored).games[0]
    then = by_option(stored, stored.games[0])
    for name, value in by_option(asked, game).items():
        if options.is_given(context, name) and value != then[name]:
            option = f"--{name.replace('_', '-')}"
            raise UsageError(f"--reuse goes on with that duel's own {option}. Leave it out.")


def _play(
    play: Callable[[Progress, Workspace], Path], output: TableOrJson = TableOrJson.TABLE
) -> "Summary":
    """Play until done or interrupted, then show the ranking, or a duel's JSON, as far as it got."""

    def watched() -> Path:
        with Progress() as progress:
            return play(progress, WORKING_FOLDER)

    folder, interrupted = play_until_interrupted(watched)

    from arena.report.analysis.summary import duel_json
    from arena.report.html.page import summarise_with_page
    from arena.report.terminal.ranking_table import print_report
    from arena.store.folder import resume_command

    summary = summarise_with_page(folder, hurried=interrupted)
    if output is TableOrJson.JSON:
        print(json.dumps(duel_json(summary.duel, summary.settings.seed), indent=2))
        say(f"Results: {folder}" if summary.complete else f"To go on: {resume_command(folder)}")
    else:
        print_report(summary, folder)
    if interrupted:
        raise typer.Exit(INTERRUPTED)
    return summary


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
    opening: options.Opening = None,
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
    from arena.runs.request import with_opening
    from arena.runs.tuning import session

    execution = options.execution(workers, max_time, scheduler)
    limits = Limits(move_time, load_time, memory, sandbox.value, fresh)
    games, limits = rules_here(context, [options.one_game(game).name], limits)
    request = session.TuneRequest(
        bot=bot,
        opponents=against or [],
        game=with_opening(games[0], opening),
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
    from arena.runs.tuning.outcome import TuneVerdict, advice
    from arena.runs.tuning.showing import finish, print_outcome

    folder, interrupted = play_until_interrupted(play)
    outcome = finish(folder, hurried=interrupted)
    if output is TableOrJson.JSON:
        print(json.dumps(outcome.to_json(), indent=2))
        unfinished = outcome.verdict == TuneVerdict.UNFINISHED
        say(advice(outcome) if unfinished else f"Results: {folder}")
    else:
        print_outcome(outcome)
    if interrupted:
        raise typer.Exit(INTERRUPTED)
