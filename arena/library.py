"""Runs from Python: the same job as the command line, and a stored run as it is handed out."""

import io
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, SupportsIndex, overload

from arena.contest.folder_rules import tell_script, with_rules_here
from arena.contest.stored_game import name_stored_game
from arena.entries.discovery import BotArgument, Named
from arena.errors import UsageError, suggest
from arena.games.interface import Game
from arena.games.registry import name_of_game, select_games
from arena.play.execution import ExecutionOptions, seconds_in
from arena.ratings.sequential import Hypotheses
from arena.referee.record import Record
from arena.report import tables
from arena.report.analysis.named_match import named
from arena.report.analysis.summary import Summary, summarise
from arena.report.html import page
from arena.report.html.page import summarise_with_page
from arena.report.terminal.console import plain_console
from arena.report.terminal.ranking_table import print_report
from arena.runs import session
from arena.runs.params import Wanted
from arena.runs.request import DUEL_MATCHES, Request, duel_going_on
from arena.runs.seeding import read_seeding
from arena.sandbox.limits import Limits
from arena.store.database import Database, open_checked
from arena.store.folder import find_run
from arena.store.settings import ROUND_ROBIN, WHOLE_RUN
from arena.workspace import WORKING_FOLDER

Folder = str | os.PathLike[str]


class ResultRow(dict[str, Any]):
    """A dict whose keys are also attributes: `row["bot"]` or `row.bot`."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(f"this row has no {name!r}; it has {', '.join(self)}")
        return self[name]


def _row(database: Database, record: Record) -> ResultRow:
    match = ResultRow(tables.exported(named(database, record)))
    match.update({key: list(map(ResultRow, match[key])) for key in ("hands", "faults")})
    return match


class Matches(Sequence[ResultRow]):
    """A run's matches in order, read from disk as they are needed."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._numbers: Sequence[int] = ()

    def __iter__(self) -> Iterator[ResultRow]:
        with Database(self._folder) as database:
            for record in database.records():
                yield _row(database, record)

    def __len__(self) -> int:
        with Database(self._folder) as database:
            return database.count()

    @overload
    def __getitem__(self, index: int) -> ResultRow: ...
    @overload
    def __getitem__(self, index: slice) -> list[ResultRow]: ...
    def __getitem__(self, index: int | slice) -> ResultRow | list[ResultRow]:
        with Database(self._folder) as database:
            if len(self._numbers) != (count := database.count()):
                gapless = database.last_match() == count
                self._numbers = range(1, count + 1) if gapless else database.numbers()
            if isinstance(index, slice):
                return [_row(database, database.record(number)) for number in self._numbers[index]]
            return _row(database, database.record(self._numbers[index]))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Sequence) or len(other) != len(self):
            return False
        return all(mine == theirs for mine, theirs in zip(self, other, strict=True))

    def __repr__(self) -> str:
        return f"<{len(self):,} matches of {self._folder}>"


class Run:
    """A run's folder. It holds nothing open, and follows a run that is still being played."""

    def __init__(self, folder: Path, summary: Summary | None = None) -> None:
        self.folder = folder.absolute()
        self._latest = summary
        self._asked: tuple[str | None, str | None] = None, None  # its order and its anchor
        with Database(folder) as database:
            self.seed = database.settings.seed
            self.games = database.settings.games

    @property
    def complete(self) -> bool:
        return self._summary().complete

    def ranking(
        self, game: str | Game | None = None, *, by: str | None = None, anchor: str | None = None
    ) -> list[ResultRow]:
        """Best first. With no game: the run's only game, or else the overall ranking."""
        game = None if game is None else name_of_game(game)
        summary = self._summary(by, anchor)
        rankings = {each.name: each.ranking for each in summary.games}
        if game is not None and game not in self.games:
            raise UsageError(f"This run has no game named '{game}'.{suggest(game, self.games)}")
        if game is None and len(rankings) > 1 and summary.overall is None:
            raise UsageError(f"No two bots played every game. Name one of: {', '.join(rankings)}.")
        chosen = (
            rankings.get(game, []) if game else summary.overall or next(iter(rankings.values()), [])
        )
        return [ResultRow(asdict(row)) for row in chosen]

    def matches(self) -> Matches:
        """Every match, with the fields of `arena export`."""
        return Matches(self.folder)

    def report(self, *, by: str | None = None, anchor: str | None = None) -> dict[str, Any]:
        """What `arena report --format json` prints."""
        return self._summary(by, anchor).to_json()

    def _summary(self, by: str | None = None, anchor: str | None = None) -> Summary:
        latest = self._latest
        if not (latest and latest.complete and self._asked == (by, anchor)):
            with Database(self.folder) as database:
                latest = self._latest = summarise(database, by, anchor)
            self._asked = by, anchor
        return latest

    def __repr__(self) -> str:
        return f"arena.open_run({str(self.folder)!r})"

    def __str__(self) -> str:
        console = plain_console()
        console.file = text = io.StringIO()
        print_report(self._summary(), self.folder, console)
        return text.getvalue()

    def _repr_html_(self) -> str:
        return page.notebook_table(self._summary())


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
    return Run(folder, summarise_with_page(folder))


@with_rules_here
def run(
    bots: BotArgument | Iterable[BotArgument] | Mapping[str, BotArgument] | None = None,
    *,
    games: str | Game | Iterable[str | Game] = "playoff",
    opening: int | None = None,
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
    log_size: float | None = None,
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
        opening=None if opening is None else _whole("opening", opening),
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
    return _start(request, ExecutionOptions(workers, seconds_in(max_time), scheduler, log_size))


@with_rules_here
def duel(
    a: BotArgument,
    b: BotArgument,
    *,
    game: str | Game = "playoff",
    opening: int | None = None,
    seed: int | None = None,
    elo0: float = Hypotheses.elo0,
    elo1: float = Hypotheses.elo1,
    alpha: float = Hypotheses.alpha,
    beta: float = Hypotheses.beta,
    max_matches: int = DUEL_MATCHES,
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
    reuse: Folder | Run | None = None,
    log_size: float | None = None,
) -> Run:
    """Is `a` stronger than `b`? As `arena duel`, whose options are the keywords.

    The answer is the run's `report()["duel"]`.
    """
    if len(games := select_games([game])) > 1:
        raise UsageError("A duel has one rule set. arena.game_names() lists them.")
    matches = _whole("max_matches", max_matches)
    request = Request(
        bots=[a, b],
        games=games,
        opening=None if opening is None else _whole("opening", opening),
        rounds=matches,
        seed=None if seed is None else _whole("seed", seed),
        limits=_limits(move_time, load_time, memory, sandbox, fresh),
        duel=Hypotheses(float(elo0), float(elo1), float(alpha), float(beta)),
        by=by,
        out=None if out is None else Path(out),
        params=_by_bot(params or {}),
    )
    if reuse is not None:
        earlier = (
            reuse.folder if isinstance(reuse, Run) else find_run(reuse, WORKING_FOLDER.results)
        )
        request = duel_going_on(replace(request, reuse=earlier), matches)
    return _start(request, ExecutionOptions(workers, seconds_in(max_time), scheduler, log_size))


def resume(
    folder: Folder | None = None,
    *,
    workers: int | None = None,
    max_time: float | str | None = None,
    scheduler: str | None = None,
    game: Folder | None = None,
    log_size: float | None = None,
) -> Run:
    """Finish a run that was cut short, as `arena resume` does. `game` is its game's file."""
    with Database(found := find_run(folder, WORKING_FOLDER.results)) as database:
        name_stored_game(found, database.provenance["games"], str(game or ""), tell_script)
    execution = ExecutionOptions(workers, seconds_in(max_time), scheduler, log_size)
    session.resume(found, execution, _WarningsOnly(), WORKING_FOLDER)
    return Run(found, summarise_with_page(found))


def open_run(folder: Folder | None = None) -> Run:
    """A stored run; with no folder, the newest under ./results."""
    with open_checked(find_run(folder, WORKING_FOLDER.results)) as database:
        return Run(database.folder)
