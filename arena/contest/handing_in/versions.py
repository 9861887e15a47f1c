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
from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from arena.contest.contest import ORGANISER, Contest
from arena.contest.people.teams import Team, all_teams
from arena.entries import snapshot
from arena.entries.candidate import Candidate, Stamp
from arena.entries.entry import Entry
from arena.entries.languages import is_program
from arena.entries.platforms import read_name
from arena.errors import UsageError

CHECKING, ACCEPTED, REFUSED = "checking", "accepted", "refused"
UPLOADS = "uploads"
_SCRATCH, _ABANDONED = ".scratch-", 7 * 86_400  # seconds; a final keeps one while it plays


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


class Files(NamedTuple):
    entry: Entry
    size: int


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
    held = f"It has 1 to {len(versions)}." if versions else "It has handed in nothing."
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
    earlier, serial, stated = versions_of(contest, team), origin.stamp.serial, origin.submitted_at
    newer = [
        each.position
        for each in earlier
        if 0 < serial < each.serial
        or (stated is not None and each.submitted_at is not None and stated < each.submitted_at)
    ]
    # What a team does just now is its newest work, whatever time was stated for any other.
    if newer and (serial or (stated or 0) < time.time() - 60):
        below = max((each.position for each in earlier if each.position < newer[0]), default=0)
        position = (below + newer[0]) / 2
    else:
        position = earlier[-1].position + 1 if earlier else 1
    row = {
        "team": team,
        "number": len(earlier) + 1,
        "position": position,
        "status": CHECKING,
        "detail": "",
        "digest": "",
        "receipt": "",
        "size": 0,
        "sender": origin.sender,
        "person": origin.person,
        "seen_at": time.time(),
        "submitted_at": stated,
        "serial": min(serial, 2**63 - 1),
        "late_mark": origin.stamp.late,
        "load_seed": str(secrets.randbits(64)),
    }
    [version] = select(
        contest, "WHERE id = ?", contest.database.insert("versions", **row | columns)
    )
    return version


def set_time(contest: Contest, version: Version, when: float) -> None:
    """Within a transaction. Its team's dated versions then take their places by their times."""
    contest.database.update("versions", version.id, submitted_at=when)
    dated = [each for each in versions_of(contest, version.team) if each.submitted_at is not None]
    for place, each in zip(dated, sorted(dated, key=lambda each: each.time), strict=True):
        contest.database.update("versions", each.id, position=place.position)


def columns_for(files: Files) -> dict[str, object]:
    entry = json.dumps(files.entry._asdict())
    return {"entry": entry, "digest": files.entry.digest, "size": files.size}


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
    return Files(entry, size)


def discard_files(contest: Contest, entry: Entry | None) -> None:
    if entry and entry.path:
        shutil.rmtree(entry.home(contest.folder), ignore_errors=True)


def as_candidate(contest: Contest, version: Version, name: str) -> Candidate:
    assert version.entry, "only a version with files can be played"
    return snapshot.candidate_of(version.entry._replace(name=name), contest.folder)


def remove_leftovers(contest: Contest) -> None:
    """The scratch folders of commands that were killed."""
    for folder in contest.folder.glob(f"{_SCRATCH}*"):
        with contextlib.suppress(OSError):
            if folder.stat().st_mtime < time.time() - _ABANDONED:
                shutil.rmtree(folder)


@contextlib.contextmanager
def scratch_folder(contest: Contest) -> Iterator[Path]:
    """On the contest's own disk, so that what is made there can be moved into place."""
    with tempfile.TemporaryDirectory(prefix=_SCRATCH, dir=contest.folder) as folder:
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


_COLUMNS = len(fields(Version))


def _version(row: sqlite3.Row) -> Version:
    return Version(*row[:_COLUMNS])
