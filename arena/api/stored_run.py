"""A stored run, as the library hands it out."""

import io
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, overload

from arena.errors import UsageError, suggest
from arena.games.interface import Game
from arena.games.registry import name_of_game
from arena.referee.record import Record
from arena.report import tables
from arena.report.analysis.named_match import named
from arena.report.analysis.summary import Summary, summarise
from arena.report.html import page
from arena.report.terminal.console import plain_console
from arena.report.terminal.ranking_table import print_report
from arena.store.database import Database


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
