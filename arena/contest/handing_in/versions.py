"""A team's numbered versions: their rows, and their files under `entries/`."""

import contextlib
import json
import os
import secrets
import shutil
import sqlite3
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from math import inf
from pathlib import Path
from typing import NamedTuple

from arena.contest.contest import ORGANISER, Contest
from arena.contest.people.teams import Team, all_teams, note_lineup, team_with_id
from arena.entries import snapshot
from arena.entries.candidate import Candidate, Stamp
from arena.entries.entry import Entry
from arena.entries.languages import is_program, language_name
from arena.entries.platforms import read_name
from arena.errors import ArenaError, UsageError
from arena.system import InUse, locked
from arena.text import listed

CHECKING, ACCEPTED, REFUSED = "checking", "accepted", "refused"
UPLOADS = "uploads"
_SCRATCH = ".scratch-"
_A_MOMENT = 0.001  # seconds


@dataclass(frozen=True)
class Version:
    """The schema describes each field."""

    id: int
    team: int
    number: int
    position: float
    status: str
    detail: str
    digest: str
    stored_entry: str | None
    upload: str | None
    receipt: str
    size: int
    sender: str
    person: str | None
    seen_at: float
    submitted_at: float | None
    serial: int
    late_mark: bool | None
    decided_late: bool | None
    load_seed: str
    seconds: float
    dated: float | None
    by_hand: bool  # the organiser handed it in for the team
    note: str
    lineup: int
    first_number: int
    comment: str
    restores: int | None
    author: str

    @property
    def file(self) -> str | None:
        return file_of(self.entry) if self.entry else None

    @property
    def language(self) -> str | None:
        return language_name(Path(self.file)) if self.file else None

    @property
    def what_plays(self) -> str:
        """In sentences. Empty until it has been unpacked."""
        return f"Plays {self.file} ({self.language}). {self.note}".strip() if self.file else ""

    @property
    def can_be_debugged(self) -> bool:
        """With `arena replay --debug`, which is for Python alone."""
        return not (self.entry and is_program(Path(self.entry.path)))

    @cached_property
    def entry(self) -> Entry | None:
        return Entry(**json.loads(self.stored_entry)) if self.stored_entry else None

    @property
    def time(self) -> float:
        """When it was handed in, or else the latest that it can have been."""
        return self.seen_at if self.submitted_at is None else self.submitted_at


class Origin(NamedTuple):
    """Who handed a version in, and what is known of when."""

    sender: str = ORGANISER
    person: str | None = None
    submitted_at: float | None = None
    stamp: Stamp = Stamp()
    by_hand: bool = False


class Files(NamedTuple):
    entry: Entry
    size: int
    note: str = ""


def file_of(entry: Entry) -> str | None:
    """The one that plays, within its entry."""
    return entry.path.split("/", 2)[2] if entry.path else None


def all_versions(contest: Contest) -> defaultdict[int, list[Version]]:
    """By team, each in the order of handing in."""
    found = defaultdict(list)
    for version in select(contest, "ORDER BY position"):
        found[version.team].append(version)
    return found


def versions_of(contest: Contest, team: int) -> list[Version]:
    return select(contest, "WHERE team = ? ORDER BY position", team)


def version_with_id(contest: Contest, number: int) -> Version | None:
    return next(iter(select(contest, "WHERE id = ?", number)), None)


def numbered(contest: Contest, team: Team, number: int) -> Version:
    versions = versions_of(contest, team.id)
    for version in versions:
        if version.number == number:
            return version
    last = max((each.number for each in versions), default=0)
    held = f"It has 1 to {last}." if versions else "It has handed in nothing."
    raise UsageError(f"{team.name} has no version {number}. {held}")


def current_versions(contest: Contest) -> list[tuple[Team, Version]]:
    """The last accepted version of each active team and baseline."""
    teams = all_teams(contest)
    rows = contest.database.rows(
        "SELECT *, max(position) FROM versions WHERE status = ? GROUP BY team", ACCEPTED
    )
    return [(teams[row["team"]], _version(row)) for row in rows if teams[row["team"]].is_active]


def last_accepted(versions: list[Version]) -> Version | None:
    return next((each for each in reversed(versions) if each.status == ACCEPTED), None)


def select(contest: Contest, clauses: str, *values: object) -> list[Version]:
    return list(map(_version, contest.database.rows(f"SELECT * FROM versions {clauses}", *values)))


def add_version(contest: Contest, team: int, origin: Origin, **columns: object) -> Version:
    """Within a transaction. Work that is known to be older goes before what is newer."""
    earlier, stated = versions_of(contest, team), origin.submitted_at
    if newer := [each.position for each in earlier if _is_older(origin, each)]:
        below = [each.position for each in earlier if each.position < newer[0]]
        position = (max(below, default=newer[0] - 1) + newer[0]) / 2
    else:
        position = next_position(earlier, stated)
    row = {
        **place_in(contest, team, origin.person),
        "position": position,
        "dated": origin.stamp.dated,
        "by_hand": origin.by_hand,
        "note": "",
        "status": CHECKING,
        "detail": "",
        "digest": "",
        "receipt": "",
        "size": 0,
        "sender": origin.sender,
        "person": origin.person,
        "seen_at": time.time(),
        "submitted_at": stated,
        "serial": min(origin.stamp.serial, 2**63 - 1),
        "late_mark": origin.stamp.late,
        "load_seed": str(secrets.randbits(64)),
    }
    [version] = select(
        contest, "WHERE id = ?", contest.database.insert("versions", **row | columns)
    )
    return version


def place_in(contest: Contest, team: int, person: str | None) -> dict[str, int]:
    """The columns that make a version this team's next."""
    # Some of its versions may be with another team for now, and their numbers wait for them.
    number = 1 + contest.database.value(
        "SELECT max(coalesce(max(first_number), 0), "
        "(SELECT coalesce(max(number), 0) FROM versions WHERE team = ?1)) FROM versions "
        "WHERE lineup IN (SELECT id FROM lineups WHERE team = ?1)",
        team,
    )
    lineup = note_lineup(contest, team, person)
    return {"team": team, "lineup": lineup, "number": number, "first_number": number}


def next_position(earlier: list[Version], time_: float | None = None) -> float:
    return max([time_ or time.time(), *(each.position + _A_MOMENT for each in earlier[-1:])])


def _is_older(origin: Origin, version: Version) -> bool:
    """By Canvas's numbering, by the times stated, or by the dates of a download's files."""
    stamp, stated = origin.stamp, origin.submitted_at
    if stamp.serial and version.serial:
        return stamp.serial < version.serial
    handed_in = version.time if version.restores else version.submitted_at
    if stated and stated < (handed_in or 0) <= time.time():  # a sheet may be wrong
        return True
    known = version.time if version.by_hand else version.dated or version.submitted_at
    return not origin.by_hand and (stamp.dated or inf) < (known or 0)


def set_time(contest: Contest, version: Version, when: float) -> None:
    """Within a transaction. Its team's dated versions then take their places by their times."""
    contest.database.update("versions", version.id, submitted_at=when)
    dated = [each for each in versions_of(contest, version.team) if each.submitted_at is not None]
    for place, each in zip(dated, sorted(dated, key=lambda each: each.time), strict=True):
        contest.database.update("versions", each.id, position=place.position)


def columns_for(files: Files) -> dict[str, object]:
    entry = json.dumps(files.entry._asdict())
    return {"entry": entry, "digest": files.entry.digest, "size": files.size, "note": files.note}


def store_files(contest: Contest, bot: Candidate) -> Files:
    """Copy a bot into `entries/`, under a name that says nothing, and see it onto the disk."""
    if bot.author and (
        bot.package == bot.author.name or read_name(bot.package) or not bot.package.isidentifier()
    ):
        bot = replace(bot, package="entry")  # it is the platform's name for a person, not the bot's
    with scratch_folder(contest) as scratch:
        [entry] = snapshot.enter([replace(bot, name=secrets.token_hex(8))], scratch)
        if not entry.path:
            return Files(entry, 0)
        paths = [entry.home(scratch), *entry.home(scratch).rglob("*")]
        size = sum(path.stat().st_size for path in paths if path.is_file())
        flush(*paths)
        home = entry.home(contest.folder)
        home.parent.mkdir(exist_ok=True, mode=0o700)
        entry.home(scratch).rename(home)
    flush(home.parent, contest.folder)
    return Files(entry, size, bot.note)


def discard_files(contest: Contest, entry: Entry | None) -> None:
    if entry and entry.path:
        shutil.rmtree(entry.home(contest.folder), ignore_errors=True)


def check_intact(contest: Contest, versions: Iterable[Version] | None = None) -> None:
    """Raises ArenaError unless the files of each, or of all, are those that were accepted."""
    if versions is None:
        versions = {each.entry: each for each in select(contest, "")}.values()
    if names := [
        f"version {each.number} of {team_with_id(contest, each.team).name}"
        for each in versions
        if not is_intact(contest, each)
    ]:
        raise ArenaError(
            f"The stored files have been changed or lost for {listed(names, 'version')}. "
            "Put entries/ back from a backup, or hand in the same work again."
        )


def is_intact(contest: Contest, version: Version) -> bool:
    entry = version.entry
    return not (entry and entry.path and snapshot.changed_entries([entry], contest.folder))


def mend(contest: Contest, version: Version, files: Files) -> bool:
    """`files` are the same work, handed in again. They take its place if it needs them."""
    if not version.entry or is_intact(contest, version):
        discard_files(contest, files.entry)
        return False
    home = version.entry.home(contest.folder)
    discard_files(contest, version.entry)
    if not files.entry.with_siblings:  # a lone file's digest leaves out its name
        main = files.entry.main_file(contest.folder)
        main.rename(main.with_name(version.entry.main_file(contest.folder).name))
    files.entry.home(contest.folder).rename(home)
    return True


def as_candidate(contest: Contest, version: Version, name: str, *, house_bots: bool) -> Candidate:
    assert version.entry, "only a version with files can be played"
    entry = version.entry._replace(name=name, without_house_bots=not house_bots)
    return snapshot.candidate_of(entry, contest.folder)


def remove_leftovers(contest: Contest, *, older_than: float = 60) -> None:
    """The scratch folders of commands that were killed. A new one may have yet to be locked."""
    for folder in contest.folder.glob(f"{_SCRATCH}*"):
        with contextlib.suppress(OSError, InUse):
            if folder.stat().st_mtime <= time.time() - older_than:
                with locked(folder):
                    pass  # so its owner has gone. Windows cannot delete a lock that is held.
                shutil.rmtree(folder)


@contextlib.contextmanager
def scratch_folder(contest: Contest) -> Iterator[Path]:
    """On the contest's own disk, so that what is made there can be moved into place."""
    with (
        tempfile.TemporaryDirectory(prefix=_SCRATCH, dir=contest.folder) as folder,
        locked(Path(folder), wait=True),
    ):
        yield Path(folder)


def flush(*paths: Path) -> None:
    for path in paths:
        if os.name == "nt" and path.is_dir():
            continue  # which cannot be opened there
        descriptor = os.open(path, os.O_RDWR if os.name == "nt" else os.O_RDONLY)
        try:
            os.fsync(descriptor)
        except OSError:
            if not path.is_dir():  # not every disk can flush a folder
                raise
        finally:
            os.close(descriptor)


def _version(row: sqlite3.Row) -> Version:
    return Version(*row[: len(Version.__dataclass_fields__)])
