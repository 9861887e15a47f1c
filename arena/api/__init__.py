"""Runs from Python: the same job as the command line."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, SupportsIndex

from arena.api.stored_run import Run
from arena.contest.folder_rules import tell_script, with_rules_here
from arena.entries.discovery import BotArgument, Named
from arena.errors import UsageError
from arena.games.interface import Game
from arena.games.registry import select_games
from arena.play.execution import ExecutionOptions, seconds_in
from arena.ratings.sequential import Hypotheses
from arena.report.finish import finish
from arena.runs import session
from arena.runs.params import Wanted
from arena.runs.request import Request
from arena.runs.seeding import read_seeding
from arena.sandbox.limits import Limits
from arena.store.database import open_checked
from arena.store.folder import find_run
from arena.store.settings import ROUND_ROBIN, WHOLE_RUN
from arena.workspace import WORKING_FOLDER

Folder = str | os.PathLike[str]


class _WarningsOnly:
    def warn(self, message: str) -> None:
        tell_script(message)

    def tell(self, message: str) -> None:
        pass

    def progress(self, done: int, total: int, note: str) -> None:
        pass


def _listed(given: Any) -> list[Any]:
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def _whole(name: str, number: int) -> int:
    """A plain int, from NumPy's too, since it is stored as JSON."""
    if not isinstance(number, SupportsIndex):
        raise UsageError(f"{name} must be a whole number, not {number!r}.")
    return int(number)


def _limits(move_time: float, load_time: float, memory: int, sandbox: str, fresh: bool) -> Limits:
    return Limits(
        float(move_time), float(load_time), _whole("memory", memory), sandbox, bool(fresh)
    )


def _by_bot(params: Wanted) -> Wanted:
    if not (isinstance(params, Mapping) and all(isinstance(v, Mapping) for v in params.values())):
        raise UsageError('params gives the values for each bot, as in {"new": {"depth": 4}}.')
    return params


def _start(request: Request, execution: ExecutionOptions) -> Run:
    folder = session.start(request, execution, _WarningsOnly(), WORKING_FOLDER)
    return Run(folder, finish(folder))


@with_rules_here
def run(
    bots: BotArgument | Iterable[BotArgument] | Mapping[str, BotArgument] | None = None,
    *,
    games: str | Game | Iterable[str | Game] = "playoff",
    rounds: int | None = None,
    seed: int | None = None,
    workers: int | None = None,
    move_time: float = Limits.move_time,
    load_time: float = Limits.load_time,
    memory: int = Limits.memory,
    sandbox: str = Limits.sandbox,
    fresh: bool = Limits.fresh,
    max_time: float | str | None = None,
    out: Folder | None = None,
    gauntlet: BotArgument | Iterable[BotArgument] | None = None,
    deals: Folder | None = None,
    reuse: Folder | Run | None = None,
    scheduler: str | None = None,
    pairing: str = ROUND_ROBIN,
    seeding: Folder | Run | None = None,
    rating: str = WHOLE_RUN,
    params: Wanted | None = None,
    by: str | None = None,
    anchor: str | None = None,
) -> Run:
    """Play and rank the bots, as `arena run` does. Each keyword is that command's option.

    `bots` are names or paths, or a mapping from the names to play under; None means every
    installed bot and those in ./bots. Raises ArenaError if the run is refused or fails.
    """
    named = [Named(str(key), bots[key]) for key in bots] if isinstance(bots, Mapping) else None
    if isinstance(reuse, Run):
        reuse = reuse.folder
    if isinstance(seeding, Run):
        seeding = seeding.folder
    games = select_games(_listed(games))
    if not isinstance(deals, str | os.PathLike | None):
        raise UsageError('deals is the path of a file with one deal on each line, or "all".')
    request = Request(
        bots=None if bots is None else named or _listed(bots),
        games=games,
        rounds=None if rounds is None else _whole("rounds", rounds),
        seed=None if seed is None else _whole("seed", seed),
        limits=_limits(move_time, load_time, memory, sandbox, fresh),
        gauntlets=[] if gauntlet is None else _listed(gauntlet),
        deals=None if deals is None else os.fspath(deals),
        reuse=None if reuse is None else find_run(reuse, WORKING_FOLDER.results),
        pairing=pairing,
        seeding=None if seeding is None else read_seeding(seeding, games, WORKING_FOLDER.results),
        rating=rating,
        by=by,
        anchor=anchor,
        out=None if out is None else Path(out),
        params=_by_bot(params or {}),
    )
    return _start(request, ExecutionOptions(workers, seconds_in(max_time), scheduler))


@with_rules_here
def duel(
    a: BotArgument,
    b: BotArgument,
    *,
    game: str | Game = "playoff",
    seed: int | None = None,
    elo0: float = Hypotheses.elo0,
    elo1: float = Hypotheses.elo1,
    alpha: float = Hypotheses.alpha,
    beta: float = Hypotheses.beta,
    max_matches: int = 10_000,
    workers: int | None = None,
    move_time: float = Limits.move_time,
    load_time: float = Limits.load_time,
    memory: int = Limits.memory,
    sandbox: str = Limits.sandbox,
    fresh: bool = Limits.fresh,
    max_time: float | str | None = None,
    out: Folder | None = None,
    scheduler: str | None = None,
    params: Wanted | None = None,
    by: str | None = None,
) -> Run:
    """Is `a` stronger than `b`? As `arena duel`, whose options are the keywords.

    The answer is the run's `report()["duel"]`.
    """
    if len(games := select_games([game])) > 1:
        raise UsageError("A duel has one rule set. arena.game_names() lists them.")
    request = Request(
        bots=[a, b],
        games=games,
        rounds=_whole("max_matches", max_matches),
        seed=None if seed is None else _whole("seed", seed),
        limits=_limits(move_time, load_time, memory, sandbox, fresh),
        duel=Hypotheses(float(elo0), float(elo1), float(alpha), float(beta)),
        by=by,
        out=None if out is None else Path(out),
        params=_by_bot(params or {}),
    )
    return _start(request, ExecutionOptions(workers, seconds_in(max_time), scheduler))


def resume(
    folder: Folder | None = None,
    *,
    workers: int | None = None,
    max_time: float | str | None = None,
    scheduler: str | None = None,
) -> Run:
    """Finish a run that was cut short, as `arena resume` does."""
    found = find_run(folder, WORKING_FOLDER.results)
    execution = ExecutionOptions(workers, seconds_in(max_time), scheduler)
    session.resume(found, execution, _WarningsOnly(), WORKING_FOLDER)
    return Run(found, finish(found))


def open_run(folder: Folder | None = None) -> Run:
    """A stored run; with no folder, the newest under ./results."""
    with open_checked(find_run(folder, WORKING_FOLDER.results)) as database:
        return Run(database.folder)
