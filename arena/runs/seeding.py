"""Reads a knockout's seeding: from a stored run's ranking, or from a list of names."""

import os
from collections.abc import Sequence
from pathlib import Path

from arena.errors import UsageError
from arena.report.analysis.summary import summarise
from arena.spreadsheet import read_lines
from arena.store.connection import FILE
from arena.store.database import open_checked
from arena.store.folder import REPORT, find_run
from arena.text import ENCODING_FLAG


def read_seeding(
    source: str | os.PathLike[str], games: Sequence[str], results: Path, encoding: str = "utf-8"
) -> list[str]:
    """Names, the best first. For one game, its own ranking if the run has one; else the overall."""
    path = Path(source)
    if path.is_file() and path.name not in (FILE, REPORT):
        return read_lines(path, encoding, ENCODING_FLAG, megabytes=1, refusal=UsageError)
    with open_checked(find_run(path, results)) as database:
        summary = summarise(database, with_mistakes=False)
    own = [game.ranking for game in summary.games if [game.name] == list(games)]
    rankings = [*own, summary.overall, *(game.ranking for game in summary.games)]
    return [row.bot for row in next(filter(None, rankings), []) if row.rated]
