"""Takes a team's upload. It is only stored here: the worker unpacks it and checks it."""

import contextlib
import hashlib
import re
import secrets
import shutil
import time
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException

from arena.contest.contest import Contest
from arena.contest.database import StorageError
from arena.contest.handing_in.checking import SPARE_DISK
from arena.contest.handing_in.versions import (
    CHECKING,
    REFUSED,
    UPLOADS,
    Version,
    add_version,
    flush,
    is_intact,
    versions_of,
)
from arena.contest.people.teams import Team
from arena.server import limits
from arena.server.guards import Body
from arena.server.limits import MEGABYTE, Refusal
from arena.server.visit import Visit
from arena.text import printable

_LOGGED_EVERY = 60  # seconds, for one team and one limit, so that the log cannot fill the disk


async def receive_upload(visit: Visit) -> Version:
    """When this returns, the upload is on the disk, whatever happens next."""
    team, request, arriving = visit.own_team(), visit.request, visit.site.arriving
    body: Body = request.scope["body"]
    body.limit = limits.LARGEST_UPLOAD
    declared = int(request.headers.get("content-length") or 0)
    arriving[visit.csrf] += 1
    try:
        if arriving[visit.csrf] > limits.UPLOADS_AT_ONCE:
            raise Refusal(429, "You are sending other uploads. Wait for them to finish.")
        body.check(declared)
        await run_in_threadpool(check_room, visit.contest, team, declared)
        async with request.form(max_files=limits.MOST_FILES, max_fields=10) as form:
            if not visit.is_api:
                visit.check_form(form.get("csrf"))
            files = [
                each
                for each in form.getlist("file")
                if isinstance(each, UploadFile) and each.filename
            ]
            if not files:
                raise Refusal(422, "No file came. Choose one, or send it in the field 'file'.")
            return await run_in_threadpool(_store, visit, team, files, body.arrived_at)
    except HTTPException as error:  # the form's own parser, as at too many files
        await run_in_threadpool(_log_refusal, visit, team, Refusal(400, error.detail))
        raise
    except Refusal as refusal:
        if refusal.status in (400, 408, 413, 429, 503, 507):
            await run_in_threadpool(_log_refusal, visit, team, refusal)
        raise
    finally:
        arriving[visit.csrf] -= 1


def check_room(contest: Contest, team: Team, size: int) -> None:
    """Raises Refusal if the team may not add a version of this size just now."""
    [[waiting, recent, stored]] = contest.database.rows(
        "SELECT total(status = ?), total(seen_at > ?), total(size) FROM versions WHERE team = ?",
        *(CHECKING, time.time() - limits.UPLOADS_WINDOW, team.id),
    )
    if team.withdrawn:
        raise Refusal(403, "Your team is withdrawn, so it cannot upload. Ask the organiser.")
    if waiting >= limits.MOST_WAITING:
        raise Refusal(
            429, f"Your team has {waiting:.0f} versions waiting for a check. Wait for one."
        )
    if recent >= limits.MOST_UPLOADS:
        minutes = limits.UPLOADS_WINDOW // 60
        raise Refusal(
            429,
            f"A team may upload {limits.MOST_UPLOADS} times in {minutes} minutes. Wait a little.",
        )
    if size and stored + size > contest.settings.storage * MEGABYTE:
        raise Refusal(
            413,
            f"Your team's uploads would pass its {contest.settings.storage} MB. "
            "Send something smaller, or ask the organiser for more storage.",
        )
    in_all = contest.database.value("SELECT count(*) FROM versions WHERE status = ?", CHECKING)
    if in_all >= limits.MOST_WAITING_IN_ALL and waiting:  # a team's first is never turned away
        raise Refusal(503, "The queue of checks is full. Wait for your last upload's result.")
    check_disk(contest, size)


def check_disk(contest: Contest, size: int) -> None:
    if shutil.disk_usage(contest.folder).free < size + SPARE_DISK:
        raise Refusal(507, limits.FULL_DISK)


@contextlib.contextmanager
def saved(files: Sequence[UploadFile], parent: Path) -> Iterator[Path]:
    """As one file, alone in a new folder, which is removed if the block fails."""
    parent.mkdir(exist_ok=True, mode=0o700)
    (folder := parent / secrets.token_hex(8)).mkdir()
    try:
        if len(files) == 1:
            with (path := folder / _plain_name(files[0].filename or "")).open("wb") as copy:
                shutil.copyfileobj(files[0].file, copy)
        else:
            _pack(files, path := folder / "bot.zip")
        flush(path, folder, parent, parent.parent)
        yield path
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise


def _store(visit: Visit, team: Team, files: Sequence[UploadFile], when: float) -> Version:
    contest, home = visit.contest, visit.contest.folder / UPLOADS
    with saved(files, home) as path:
        with path.open("rb") as file:
            receipt, size = hashlib.file_digest(file, "sha256").hexdigest(), path.stat().st_size
        with contest.database.transaction():
            last = next(reversed(versions_of(contest, team.id)), None)
            visit.check_link_still_holds()
            is_same = last and last.receipt == receipt and last.status != REFUSED
            is_same = last and is_same and is_intact(contest, last)  # or else this one mends it
            if last and is_same and (not last.upload or Path(last.upload).name == path.name):
                shutil.rmtree(path.parent)
                return last  # sent twice, as after a dropped connection
            check_room(contest, team, size)
            name = str(path.relative_to(home))
            return add_version(
                contest, team.id, visit.origin(when), upload=name, receipt=receipt, size=size
            )


def _pack(files: Sequence[UploadFile], path: Path) -> None:
    """A browser sends a folder as its files. Their names are the unpacker's to distrust."""
    named = {printable(each.filename or "")[:1000]: each for each in files}
    if len(named) < len(files):
        raise Refusal(422, "Two of these files have one name. Send their folder, or a zip of it.")
    with zipfile.ZipFile(path, "w") as archive:
        for name in sorted(named):
            with archive.open(zipfile.ZipInfo(name), "w") as member:
                shutil.copyfileobj(named[name].file, member)


def _plain_name(sent: str) -> str:
    name = "".join(
        letter if letter.isprintable() else "_" for letter in re.split(r"[/\\]", sent)[-1]
    )
    return name.encode()[-200:].decode("utf-8", "ignore").lstrip(". ") or "bot"


def _log_refusal(visit: Visit, team: Team, refusal: Refusal) -> None:
    what, contest = f"had an upload turned away: {refusal}", visit.contest
    recent = (
        "SELECT count(*) FROM (SELECT * FROM events ORDER BY id DESC LIMIT 5000) "
        "WHERE team = ? AND what = ? AND at > ?"
    )
    with contextlib.suppress(StorageError):
        if not contest.database.value(recent, team.id, what, time.time() - _LOGGED_EVERY):
            contest.record_event(what, team.id, visit.who)
