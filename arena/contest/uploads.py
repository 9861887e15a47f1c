"""A team's uploads to a server: storing one, going back to one, and the limits on both.

The worker unpacks and checks them. `Refusal` is how any request is turned away.
"""

import contextlib
import hashlib
import re
import secrets
import shutil
import time
import zipfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import BinaryIO

from arena.contest import actions
from arena.contest.contest import Contest
from arena.contest.database import StorageError
from arena.contest.handing_in.checking import SPARE_DISK
from arena.contest.handing_in.versions import (
    CHECKING,
    REFUSED,
    UPLOADS,
    Origin,
    Version,
    add_version,
    flush,
    is_intact,
    versions_of,
)
from arena.contest.people.teams import Team
from arena.entries.files import entry_files
from arena.errors import ArenaError
from arena.text import one_line, printable

MEGABYTE = 2**20
LONGEST_COMMENT = 200
FULL_DISK = (
    "The server's disk is full, so this was not stored. Tell the organiser, and try again later."
)
_MOST_WAITING, _MOST_WAITING_IN_ALL = 5, 2000  # for a check: one team's, and everyone's
_MOST_UPLOADS, _MINUTES = 30, 10  # of one team's, in so long
_LOGGED_EVERY = 60  # seconds, for one team and one limit, so that the log cannot fill the disk

Sent = Sequence[tuple[str, BinaryIO]]  # files, each with the name that its sender gave


class Refusal(ArenaError):
    """Of a request to a server. `status` is HTTP's number for its cause."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


def check_room(contest: Contest, team: Team, size: int) -> None:
    """Raises Refusal if the team may not add a version of this size just now."""
    [[waiting, recent, stored]] = contest.database.rows(
        "SELECT total(status = ?), total(seen_at > ?), total(size) FROM versions WHERE team = ?",
        *(CHECKING, time.time() - 60 * _MINUTES, team.id),
    )
    if team.withdrawn:
        raise Refusal(403, "Your team is withdrawn, so it cannot upload. Ask the organiser.")
    if waiting >= _MOST_WAITING:
        raise Refusal(
            429, f"Your team has {waiting:.0f} versions waiting for a check. Wait for one."
        )
    if recent >= _MOST_UPLOADS:
        raise Refusal(
            429, f"A team may upload {_MOST_UPLOADS} times in {_MINUTES} minutes. Wait a little."
        )
    if size and stored + size > contest.settings.storage * MEGABYTE:
        raise Refusal(
            413,
            f"Your team's uploads would pass its {contest.settings.storage} MB. "
            "Send something smaller, or ask the organiser for more storage.",
        )
    in_all = contest.database.value("SELECT count(*) FROM versions WHERE status = ?", CHECKING)
    if in_all >= _MOST_WAITING_IN_ALL and waiting:  # a team's first is never turned away
        raise Refusal(503, "The queue of checks is full. Wait for your last upload's result.")
    check_disk(contest, size)


def check_disk(contest: Contest, size: int) -> None:
    if shutil.disk_usage(contest.folder).free < size + SPARE_DISK:
        raise Refusal(507, FULL_DISK)


@contextlib.contextmanager
def saved(files: Sent, parent: Path) -> Iterator[Path]:
    """As one file, alone in a new folder, which is removed if the block fails."""
    parent.mkdir(exist_ok=True, mode=0o700)
    (folder := parent / secrets.token_hex(8)).mkdir()
    try:
        if len(files) == 1:
            [(name, file)] = files
            with (path := folder / _plain_name(name)).open("wb") as copy:
                shutil.copyfileobj(file, copy)
        else:
            _pack(files, path := folder / "bot.zip")
        flush(path, folder, parent, parent.parent)
        yield path
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise


def store_upload(
    contest: Contest,
    team: Team,
    files: Sent,
    origin: Origin,
    check_sender: Callable[[], None],
    comment: str = "",
) -> Version:
    """When this returns, the upload is on the disk, whatever happens next."""
    with saved(files, home := contest.folder / UPLOADS) as path:
        with path.open("rb") as file:
            receipt, size = hashlib.file_digest(file, "sha256").hexdigest(), path.stat().st_size
        with contest.database.transaction():
            last = next(reversed(versions_of(contest, team.id)), None)
            check_sender()
            is_same = last and last.receipt == receipt and last.status != REFUSED
            is_same = last and is_same and is_intact(contest, last)  # or else this one mends it
            if last and is_same and (not last.upload or Path(last.upload).name == path.name):
                shutil.rmtree(path.parent)
                return last  # sent twice, as after a dropped connection
            check_room(contest, team, size)
            name = str(path.relative_to(home))
            stored = {"upload": name, "receipt": receipt, "size": size}
            comment = one_line(comment, LONGEST_COMMENT)
            return add_version(contest, team.id, origin, **stored, comment=comment)


def set_comment(contest: Contest, version: Version, comment: str) -> None:
    contest.database.update("versions", version.id, comment=one_line(comment, LONGEST_COMMENT))


def go_back(contest: Contest, team: Team, version: Version, origin: Origin) -> Version:
    """At the team's own wish, so it counts towards the limits on uploads."""
    with contest.database.transaction():
        check_room(contest, team, 0)
        return actions.restore(contest, team, version, origin)


def log_refusal(contest: Contest, team: Team, who: str, why: str) -> None:
    what = f"had an upload turned away: {why}"
    recent = (
        "SELECT count(*) FROM (SELECT * FROM events ORDER BY id DESC LIMIT 5000) "
        "WHERE team = ? AND what = ? AND at > ?"
    )
    with contextlib.suppress(StorageError):
        if not contest.database.value(recent, team.id, what, time.time() - _LOGGED_EVERY):
            contest.record_event(what, team.id, who)


def give_up_check(contest: Contest, version: Version) -> None:
    contest.database.run(
        "UPDATE versions SET status = ?, detail = ? WHERE id = ? AND status = ?",
        *(REFUSED, "The server could not check it. Tell the organiser.", version.id, CHECKING),
    )


def files_of(contest: Contest, version: Version) -> dict[str, Path]:
    """By name. One that has not been unpacked has only its upload."""
    entry = version.entry
    if entry and entry.path and (home := entry.home(contest.folder)).is_dir():
        return {str(path.relative_to(home)): path for path in entry_files(home)}
    if version.upload and (path := contest.folder / UPLOADS / version.upload).is_file():
        return {path.name: path}
    raise Refusal(404, "This version has no files just now.")


def _pack(files: Sent, path: Path) -> None:
    """A browser sends a folder as its files. Their names are the unpacker's to distrust."""
    named = {printable(name)[:1000]: file for name, file in files}
    if len(named) < len(files):
        raise Refusal(422, "Two of these files have one name. Send their folder, or a zip of it.")
    with zipfile.ZipFile(path, "w") as archive:
        for name in sorted(named):
            with archive.open(zipfile.ZipInfo(name), "w") as member:
                shutil.copyfileobj(named[name], member)


def _plain_name(sent: str) -> str:
    name = "".join(
        letter if letter.isprintable() else "_" for letter in re.split(r"[/\\]", sent)[-1]
    )
    return name.encode()[-200:].decode("utf-8", "ignore").lstrip(". ") or "bot"
