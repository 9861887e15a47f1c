"""Takes entries in, for a competition or a contest, and keeps a competition's in ./bots."""

import contextlib
import os
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple, Protocol

from arena.authoring.check import Check, Verdict, main_in_words
from arena.authoring.naming import Names, Naming
from arena.entries import candidate
from arena.entries.archives import is_archive
from arena.entries.candidate import Author, Candidate, Skipped, Stamp, distinct_names, name_of
from arena.entries.files import SOURCES, BadEntry, cause_of, entry_files, is_litter
from arena.entries.languages import SUFFIXES
from arena.entries.recognition import MAIN
from arena.entries.snapshot import copy_files
from arena.text import printable

ENTERED, REPLACED, UNCHANGED = "entered", "replaced", "unchanged"
REFUSED, SKIPPED = "refused", "skipped"


class Receipt(NamedTuple):
    """What became of one author's work. `team` and `version` are a contest's."""

    source: str
    bot: str | None
    outcome: str
    detail: str
    team: str | None = None
    version: int | None = None
    label: str | None = None  # what its line of text calls it
    advice: str = ""  # what to type, if it needs a decision


@dataclass
class Item:
    """One author's work, or one group's, on its way in."""

    sources: Sequence[str]
    name: str
    unique_name: str  # among those that came with it
    author: Author | None
    stamp: Stamp
    bot: Candidate | None = None  # None if it was skipped
    cause: str = ""  # why it has nothing to check

    @property
    def failure(self) -> str:
        """Its outcome, if it is not taken."""
        return REFUSED if self.bot else SKIPPED


class Keeper(Protocol):
    """Knows whose each entry is, and where it is kept."""

    def stored(self, items: Sequence[Item]) -> contextlib.AbstractContextManager[list[Candidate]]:
        """The copies that need a check, each under a name of its own."""

    def settled(self, verdicts: Mapping[str, Verdict]) -> Iterator[Receipt]:
        """A receipt for each source of each item."""


def take_in(
    bots: Sequence[Candidate], skipped: Sequence[Skipped], keeper: Keeper, check: Check
) -> list[Receipt]:
    """What is checked is the keeper's copy, since that is what will play."""
    items = []
    for each in skipped:
        name = name_of(Path(each.origin))
        items.append(Item([each.origin], name, name, each.author, each.stamp, cause=each.cause))
    for bot, unique in zip(bots, distinct_names(bots), strict=True):
        sources = [bot.origin, *bot.also_from]
        items.append(Item(sources, bot.name, unique.name, bot.author, bot.stamp, bot))
    with keeper.stored(items) as copies:
        receipts = keeper.settled({verdict.bot.name: verdict for verdict in check(copies)})
        return sorted(receipts, key=lambda receipt: receipt.source)


def in_a_row(*parts: str) -> str:
    return " ".join(filter(None, parts))


class _Staged(NamedTuple):
    """An item, with its copy under the name that it will have."""

    item: Item
    naming: Naming
    copy: Candidate | None = None


class BotsFolder:
    """A competition's keeper. A copy waits beside its place, and takes it in one step."""

    def __init__(self, folder: Path, *, replace: bool, force: bool) -> None:
        self._folder, self._replace, self._force = folder, replace, force
        self._records = candidate.read_submitted(folder)
        self._present: defaultdict[str, list[Path]] = defaultdict(list)
        for path in sorted(folder.iterdir()) if folder.is_dir() else ():
            is_a_form = (
                path.is_dir()
                or is_archive(path.name)
                or path.suffix.lower() in (*SOURCES, *SUFFIXES)
            )
            if is_a_form and not is_litter(path.name):
                self._present[name_of(path).casefold()].append(path)

    @contextlib.contextmanager
    def stored(self, items: Sequence[Item]) -> Iterator[list[Candidate]]:
        authors = [each.author for each in items if each.author and not _is_named(each)]
        present = [name_of(paths[0]) for paths in self._present.values()]
        names, is_new = Names(present, self._records, authors), not self._folder.exists()
        self._folder.mkdir(exist_ok=True)
        try:
            with tempfile.TemporaryDirectory(prefix=".submit-", dir=self._folder) as staging:
                self._staging = Path(staging).absolute()
                # Authors choose first, since a name may be theirs already.
                in_turn = sorted(items, key=lambda item: not item.author)
                self._staged = [self._stage(item, _naming(item, names)) for item in in_turn]
                yield [each.copy for each in self._staged if each.copy]
        finally:
            if is_new and not any(self._folder.iterdir()):
                self._folder.rmdir()

    def settled(self, verdicts: Mapping[str, Verdict]) -> Iterator[Receipt]:
        for item, naming, copy in self._staged:
            name = label = naming.name or None
            if copy:
                outcome, detail = self._settle(copy, naming, verdicts[copy.name])
                if outcome in (ENTERED, REPLACED):
                    label = f"{name} as {self._folder / _top(copy).name}"
            else:
                stays = "" if naming.refusal else self._stays(naming.name)  # it may be another's
                outcome, detail = item.failure, f"{item.cause}.{stays}"
            if item.bot:
                detail = in_a_row(detail, main_in_words(item.bot), naming.note, item.bot.note)
            for source in item.sources:
                yield Receipt(printable(source), name, outcome, detail, label=label)

    def _stage(self, item: Item, naming: Naming) -> _Staged:
        bot, name = item.bot, naming.name
        if naming.refusal or (bot and not bot.main):
            item.cause = naming.refusal or "it is installed, so it plays without being submitted"
        if not (bot and bot.main) or item.cause:
            return _Staged(item, naming)
        try:
            own = Path(tempfile.mkdtemp(dir=self._staging))
            copy_files(bot, own / name if bot.home else own)
            if bot.home:
                copy = replace(bot, name=name, main=own / name / bot.main_in_home, home=own / name)
            else:  # a lone file's name is its bot's
                main = (own / bot.main.name).rename(own / (name + bot.main.suffix.lower()))
                copy = replace(bot, name=name, main=main)
        except (BadEntry, OSError) as error:
            item.cause = cause_of(error)
            return _Staged(item, naming)
        return _Staged(item, naming, copy)

    def _settle(self, copy: Candidate, naming: Naming, verdict: Verdict) -> tuple[str, str]:
        earlier = self._present[copy.name.casefold()]
        if verdict.faults and not self._force:
            return REFUSED, verdict.remarks(is_in=False) + self._stays(copy.name)
        exists = earlier and printable(f"{earlier[0]} exists")
        if earlier and self._is_same(copy, earlier):
            self._record(copy, naming)
            return UNCHANGED, f"{exists}, and is the same."
        if earlier and not self._replace:
            return REFUSED, f"{exists}; add --replace, or rename this one with NAME=PATH."
        self._record(copy, naming)
        path = _top(copy)
        for old in earlier:
            os.rename(old, Path(tempfile.mkdtemp(dir=self._staging), "old"))
        os.rename(path, self._folder / path.name)
        return REPLACED if earlier else ENTERED, verdict.remarks(is_in=True)

    def _is_same(self, copy: Candidate, earlier: list[Path]) -> bool:
        record, (old, *more) = self._records.get(copy.name), earlier
        main = record.main if record else MAIN * old.is_dir()
        if more or old.name != _top(copy).name or main != copy.main_in_home:
            return False
        try:
            return _contents(old) == _contents(_top(copy))
        except (BadEntry, OSError):
            return False

    def _record(self, bot: Candidate, naming: Naming) -> None:
        on_disk = dict(self._records)
        known = [name for name in self._records if name.casefold() == bot.name.casefold()]
        before = self._records.pop(known[0]) if known else candidate.Submitted()
        record = replace(before, main=bot.main_in_home, package=bot.package)
        if author := bot.author:
            ids = list(dict.fromkeys([*record.ids, author.id]))
            record = replace(record, platform=author.platform, author=author.name, ids=ids)
        elif naming.instead_of:
            record = replace(record, author=naming.instead_of)
        if record.author or record.main not in ("", MAIN) or record.package not in ("", bot.name):
            self._records[bot.name] = record  # else the entry itself says it all
        if self._records != on_disk:
            candidate.write_submitted(self._folder, self._records)

    def _stays(self, name: str) -> str:
        earlier = self._present[name.casefold()]
        return printable(f" The earlier entry, {earlier[0]}, stays.") if earlier else ""


def _is_named(item: Item) -> bool:
    return bool(item.bot and item.bot.named)


def _naming(item: Item, names: Names) -> Naming:
    if not item.bot:
        return Naming((item.author and names.authors.earlier(item.author)) or "")
    if item.author and not item.bot.named:
        return names.for_author(item.author, item.name)
    naming = names.for_anyone(item.unique_name)
    if not item.author and item.unique_name != item.name:
        return naming._replace(note=f"More than one here is called {item.name}.")
    return naming


def _top(copy: Candidate) -> Path:
    assert copy.main
    return copy.home or copy.main


def _contents(entry: Path) -> dict[Path, bytes]:
    return {file.relative_to(entry): file.read_bytes() for file in entry_files(entry)}
