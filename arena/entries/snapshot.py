"""A run plays its own copy of each submitted bot, and records every bot's hash.

Every referee imports this for `CopyGuard`, so what only entering needs is imported when it is used.
"""

import hashlib
import os
import re
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from arena.entries import packages
from arena.entries.entry import Entry
from arena.entries.files import entry_files, entry_paths
from arena.errors import ArenaError
from arena.system import without_reserved_name

if TYPE_CHECKING:
    from arena.entries.candidate import Candidate

FOLDER = "entries"


def enter(candidates: Sequence["Candidate"], root: Path) -> list[Entry]:
    """Copy each submitted bot into `root`, and record every bot's hash. Sorted by name."""
    from arena.entries.candidate import Submitted, write_submitted
    from arena.entries.recognition import MAIN

    entries: list[Entry] = []
    slugs, records = set(), {}
    for candidate in sorted(candidates, key=lambda candidate: candidate.name):
        slug = re.sub(r"[^\w-]+", "_", candidate.name)[:40].strip("_-") or "bot"
        slug = without_reserved_name(slug)
        while slug.casefold() in slugs:
            slug += f"-{len(entries)}"
        slugs.add(slug.casefold())
        if candidate.main is None:
            entries.append(
                Entry(
                    candidate.name,
                    slug,
                    packages.bot_digest(candidate.target),
                    target=candidate.target,
                    installed_as=candidate.installed_as,
                    house=packages.is_house(candidate.target),
                    params=candidate.params,
                )
            )
            continue
        folder = root / FOLDER / slug
        copy_files(candidate, folder)
        if candidate.home:
            main = candidate.main_in_home
            if main != MAIN or candidate.package not in (slug, candidate.name):
                records[slug] = Submitted(main, candidate.package)
        else:
            main = _plain(candidate.main.name)
            (folder / candidate.main.name).rename(folder / main)
        path, digest = f"{FOLDER}/{slug}/{main}", digest_of_files(folder)
        entry = Entry(candidate.name, slug, digest, path, candidate.with_siblings)
        entry = entry._replace(package=candidate.package, params=candidate.params)
        entries.append(entry._replace(without_house_bots=candidate.without_house_bots))
    if records:  # so that each copy is the same bot when it is given to another run
        write_submitted(root / FOLDER, records)
    return entries


def candidate_of(entry: Entry, root: Path) -> "Candidate":
    """The way back: a stored copy, as a bot that can be entered elsewhere under its name."""
    from arena.entries.candidate import Candidate

    return Candidate(
        entry.name,
        entry.name,
        entry.main_file(root).absolute() if entry.path else None,
        entry.home(root).absolute() if entry.with_siblings else None,
        entry.target,
        entry.installed_as,
        named=True,
        package=entry.package,
        params=entry.params,
        without_house_bots=entry.without_house_bots,
    )


def copy_files(candidate: "Candidate", folder: Path) -> None:
    assert candidate.main is not None
    home = candidate.home or candidate.main.parent
    folder.mkdir(parents=True, exist_ok=True)
    for path in entry_paths(candidate.home or candidate.main):  # each folder before its files
        copy = folder / path.relative_to(home)
        if path.is_dir():
            copy.mkdir()
        else:
            shutil.copyfile(path, copy)


def changed_entries(entries: Iterable[Entry], root: Path) -> list[str]:
    """The names of those whose code, here and now, is not what was recorded."""

    def digest_now(entry: Entry) -> str:
        try:
            if entry.target:
                return packages.bot_digest(entry.target)
            return digest_of_files(entry.home(root))
        except (ArenaError, OSError):
            return ""

    return [
        entry.name for entry in entries if not packages.is_same(digest_now(entry), entry.digest)
    ]


def _plain(name: str) -> str:
    """A lone file's name, fit to show in a report, and not hidden, which would keep it unhashed."""
    return re.sub(r"^\.", "_", "".join(letter if letter.isprintable() else "_" for letter in name))


def digest_of_files(folder: Path) -> str:
    """A lone file's SHA-256, as `sha256sum` gives it; otherwise one of names and contents."""
    files = entry_files(folder)
    if len(files) == 1:
        return hashlib.sha256(files[0].read_bytes()).hexdigest()
    return packages.digest_of(files, folder)


class CopyGuard:
    """Notices when an entry's code is no longer what was entered, without hashing it each time."""

    def __init__(self, root: Path, *, bots_can_write: bool) -> None:
        self._root, self._bots_can_write = root, bots_can_write
        self._known_good: dict[Entry, dict[str, int]] = {}  # when each of its paths last changed

    def check(self, entry: Entry) -> None:
        """Raises ArenaError, since whatever such a bot does is not its author's fault."""
        try:
            intact = self._is_intact(entry)
        except (ArenaError, OSError):
            intact = False
        if not intact:
            raise ArenaError(
                f"The code of {entry.name} changed or went missing during play, so nothing more "
                "was stored. Put it back as it was."
            )

    def _is_intact(self, entry: Entry) -> bool:
        if not entry.path:
            return not changed_entries([entry], self._root)
        if self._bots_can_write:  # then any lesser change may be its own doing
            return entry.main_file(self._root).is_file()
        known = self._known_good.get(entry)
        if known and _changed_at(known) == known:
            return True
        files = entry_files(entry.home(self._root))
        times = _changed_at(map(str, {*files, *(file.parent for file in files)}))
        if changed_entries([entry], self._root):
            return False
        self._known_good[entry] = times
        return True


def _changed_at(paths: Iterable[str]) -> dict[str, int]:
    return {path: os.stat(path).st_ctime_ns for path in paths}
