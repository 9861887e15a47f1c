"""Copies bots into ./bots. Each is checked as it will be stored, and every author gets a row."""

import contextlib
import os
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from arena.authoring.naming import Names, Naming
from arena.authoring.verdict import Verdict, main_in_words
from arena.entries import submitted
from arena.entries.candidate import Candidate, Skipped, distinct_names, name_of
from arena.entries.files import SOURCES, BadEntry, cause_of, entry_files, is_litter
from arena.entries.languages import SUFFIXES
from arena.entries.members import is_archive
from arena.entries.recognition import MAIN
from arena.entries.snapshot import copy_files
from arena.text import printable

ENTERED, REPLACED, UNCHANGED, REFUSED, SKIPPED = (
    "entered",
    "replaced",
    "unchanged",
    "refused",
    "skipped",
)
Check = Callable[[Sequence[Candidate]], list[Verdict]]


class Row(NamedTuple):
    source: str
    bot: str | None
    outcome: str
    detail: str
    place: str = ""  # where it was stored, if it was


FIELDS = Row._fields[:4]  # those that JSON and CSV give


@dataclass
class _Staged:
    """A bot's copy, under the name that it will have, beside its place."""

    original: Candidate
    copy: Candidate
    path: Path
    note: str
    instead_of: str


class Submission:
    def __init__(self, folder: Path, *, replace: bool, force: bool) -> None:
        self._folder, self._replace, self._force = folder, replace, force
        self._records = submitted.read(folder)
        self._present: defaultdict[str, list[Path]] = defaultdict(list)
        for path in sorted(folder.iterdir()) if folder.is_dir() else ():
            is_a_form = (
                path.is_dir()
                or is_archive(path.name)
                or path.suffix.lower() in (*SOURCES, *SUFFIXES)
            )
            if is_a_form and not is_litter(path.name):
                self._present[name_of(path).casefold()].append(path)

    def enter(
        self, bots: Sequence[Candidate], skipped: Sequence[Skipped], check: Check
    ) -> list[Row]:
        authors = [bot.author for bot in bots if bot.author and not bot.named]
        authors += [each.author for each in skipped if each.author]
        names = Names(
            [name_of(paths[0]) for paths in self._present.values()], self._records, authors
        )
        rows = []
        for origin, cause, author, _ in skipped:
            earlier = author and names.earlier(author)
            rows.append(Row(origin, earlier, SKIPPED, f"{cause}.{self._stays(earlier)}"))
        with self._staging() as staging:
            staged = {}
            # Authors choose first, since a name may be theirs already.
            for bot, unique in sorted(
                zip(bots, distinct_names(bots), strict=True), key=lambda pair: not pair[0].author
            ):
                naming = (
                    names.for_author(bot.author, bot.name)
                    if bot.author and not bot.named
                    else names.for_anyone(unique.name)
                )
                if not bot.author and unique.name != bot.name:
                    naming = naming._replace(note=f"More than one here is called {bot.name}.")
                try:
                    staged[naming.name] = self._stage(bot, naming, staging)
                except (BadEntry, OSError) as error:
                    cause = f"{cause_of(error).rstrip('.')}. {main_in_words(bot)}".strip()
                    rows += _rows(bot, naming.name, REFUSED, cause)
            for verdict in check([each.copy for each in staged.values()]):
                each = staged[verdict.bot.name]
                outcome, detail = self._settle(each, verdict, staging)
                place = _shown(self._folder / each.path.name) * (outcome in (ENTERED, REPLACED))
                detail = f"{detail} {main_in_words(each.original)} {each.note}".strip()
                rows += _rows(each.original, verdict.bot.name, outcome, detail, place)
        return sorted(
            (row._replace(source=printable(row.source)) for row in rows),
            key=lambda row: row.source,
        )

    @contextlib.contextmanager
    def _staging(self) -> Iterator[Path]:
        """In the folder itself, so that an entry takes its place in one step."""
        is_new = not self._folder.exists()
        self._folder.mkdir(exist_ok=True)
        try:
            with tempfile.TemporaryDirectory(prefix=".submit-", dir=self._folder) as staging:
                yield Path(staging).absolute()
        finally:
            if is_new and not any(self._folder.iterdir()):
                self._folder.rmdir()

    def _stage(self, bot: Candidate, naming: Naming, staging: Path) -> _Staged:
        if naming.is_refusal:
            raise BadEntry(naming.note)
        if bot.main is None:
            raise BadEntry("it is installed, so it plays without being submitted.")
        own = Path(tempfile.mkdtemp(dir=staging))
        if bot.home:
            copy_files(bot, path := own / naming.name)
            copy = replace(
                bot, name=naming.name, main=path / bot.main.relative_to(bot.home), home=path
            )
        else:  # a lone file's name is its bot's
            copy_files(bot, own)
            path = (own / bot.main.name).rename(own / (naming.name + bot.main.suffix.lower()))
            copy = replace(bot, name=naming.name, main=path)
        return _Staged(bot, copy, path, f"{naming.note} {bot.note}".strip(), naming.instead_of)

    def _settle(self, staged: _Staged, verdict: Verdict, staging: Path) -> tuple[str, str]:
        name, target = staged.copy.name, self._folder / staged.path.name
        earlier = self._present[name.casefold()]
        if verdict.faults and not self._force:
            return REFUSED, verdict.first_problem() + self._stays(name)
        if earlier and self._is_same(staged, earlier):
            self._record(staged)
            return UNCHANGED, f"{_shown(earlier[0])} exists, and is the same."
        if earlier and not self._replace:
            return (
                REFUSED,
                f"{_shown(earlier[0])} exists; add --replace, or rename this one with NAME=PATH.",
            )
        self._record(staged)
        for old in earlier:
            os.rename(old, Path(tempfile.mkdtemp(dir=staging), "old"))
        os.rename(staged.path, target)
        despite = f"It is in, though it fails: {verdict.first_problem()}" if verdict.faults else ""
        return REPLACED if earlier else ENTERED, despite

    def _is_same(self, staged: _Staged, earlier: list[Path]) -> bool:
        record, (old, *more) = self._records.get(staged.copy.name), earlier
        main = record.main if record else MAIN * old.is_dir()
        if more or old.name != staged.path.name or main != staged.copy.main_in_home:
            return False
        try:
            return _contents(old) == _contents(staged.path)
        except (BadEntry, OSError):
            return False

    def _record(self, staged: _Staged) -> None:
        bot, on_disk = staged.copy, dict(self._records)
        known = [name for name in self._records if name.casefold() == bot.name.casefold()]
        before = self._records.pop(known[0]) if known else submitted.Submitted()
        record = replace(before, main=bot.main_in_home, package=bot.package)
        if author := bot.author:
            ids = list(dict.fromkeys([*record.ids, author.id]))
            record = replace(record, platform=author.platform, author=author.name, ids=ids)
        elif staged.instead_of:
            record = replace(record, author=staged.instead_of)
        if record.author or record.main not in ("", MAIN) or record.package not in ("", bot.name):
            self._records[bot.name] = record  # else the entry itself says it all
        if self._records != on_disk:
            submitted.write(self._folder, self._records)

    def _stays(self, name: str | None) -> str:
        earlier = self._present[name.casefold()] if name else []
        return f" The earlier entry, {_shown(earlier[0])}, stays." if earlier else ""


def _rows(bot: Candidate, name: str, outcome: str, detail: str, place: str = "") -> list[Row]:
    return [Row(origin, name, outcome, detail, place) for origin in (bot.origin, *bot.also_from)]


def _shown(path: Path) -> str:
    return printable(str(path))


def _contents(entry: Path) -> dict[Path, bytes]:
    return {file.relative_to(entry): file.read_bytes() for file in entry_files(entry)}
