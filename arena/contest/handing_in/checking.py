"""Checks the versions that are waiting, and stores what comes of it."""

import errno
import shutil
from collections.abc import Iterable
from statistics import fmean

from arena.authoring.check import Check, Verdict, quick_check
from arena.contest.contest import Contest
from arena.contest.handing_in.logs import keep_check
from arena.contest.handing_in.unpacking import unpacked
from arena.contest.handing_in.versions import (
    ACCEPTED,
    CHECKING,
    REFUSED,
    UPLOADS,
    Version,
    as_candidate,
    columns_for,
    discard_files,
    is_intact,
    mend,
    select,
    store_files,
    version_with_id,
    versions_of,
)
from arena.contest.ladder.storing import seconds_used
from arena.entries.candidate import Candidate
from arena.entries.files import BadEntry, entry_files
from arena.play.execution import ProgressListener
from arena.text import one_line

SPARE_DISK = 64 * 2**20  # is left free, so that the database can go on


def waiting_versions(contest: Contest) -> list[Version]:
    return select(contest, "WHERE status = ? ORDER BY id", CHECKING)


def check_versions(
    contest: Contest, versions: Iterable[Version], listener: ProgressListener
) -> None:
    record_verdicts(contest, contest_check(contest, listener)(bots_to_check(contest, versions)))


def contest_check(contest: Contest, listener: ProgressListener) -> Check:
    settings = contest.settings
    return quick_check(
        [settings.game], settings.limits, contest.workspace, listener, for_entrant=True
    )


def bots_to_check(contest: Contest, versions: Iterable[Version]) -> list[Candidate]:
    """Each is named by its version's id."""
    ready = {each.id: each for version in versions if (each := _with_files(contest, version))}
    house_bots = contest.settings.house_bots
    return [
        as_candidate(contest, each, str(each.id), house_bots=house_bots) for each in ready.values()
    ]


def record_verdicts(contest: Contest, verdicts: Iterable[Verdict], *, force: bool = False) -> None:
    """Two commands may check one version. An acceptance stands, since it may have played."""
    with contest.database.transaction():
        for verdict in verdicts:
            version, story = int(verdict.bot.name), list(verdict.lines())
            passed = "" if verdict.faults else f"It passed: {verdict.times(verdict.games[0])}."
            matches = [match for game in verdict.games for match in game.matches]
            if contest.database.run(
                "UPDATE versions SET status = ?, detail = ?, seconds = ? "
                "WHERE id = ? AND status != ? AND entry IS NOT NULL",
                ACCEPTED if passed or force else REFUSED,
                one_line(f"{passed} {verdict.remarks(is_in=force)}", 2000),
                fmean([sum(seconds_used(match)) for match in matches] or [0]),
                version,
                ACCEPTED,
            ):
                if passed and verdict.output:
                    story += ["What it printed:", verdict.output.decode("utf-8", "replace")]
                keep_check(contest, version, "\n".join(story), "" if passed else verdict.clues())


def _with_files(contest: Contest, version: Version) -> Version | None:
    """Unpacked, if it was uploaded. None if it has been refused, having nothing to check."""
    try:
        if version.upload:
            version = _unpack(contest, version, version.upload)
        if not is_intact(contest, version):
            raise BadEntry("Its stored files have been changed or lost. Hand it in again.")
    except BadEntry as error:
        contest.database.run(
            "UPDATE versions SET status = ?, detail = ? WHERE id = ? AND upload IS ?",
            *(REFUSED, one_line(str(error), 2000), version.id, version.upload),
        )
        return None
    return version if version.entry else None


def _unpack(contest: Contest, version: Version, name: str) -> Version:
    upload = contest.folder / UPLOADS / name
    if not upload.is_file():
        raise BadEntry("Its upload has been lost. Hand it in again.")
    with unpacked(upload, contest.folder, alone=True) as ([bot], _):
        _check_room(
            contest, version, sum(path.stat().st_size for path in entry_files(bot.home or upload))
        )
        files = store_files(contest, bot)
        for earlier in versions_of(contest, version.team):
            if earlier.digest == files.entry.digest and not is_intact(contest, earlier):
                mend(contest, earlier, store_files(contest, bot))
    with contest.database.transaction():
        is_first = contest.database.value("SELECT upload FROM versions WHERE id = ?", version.id)
        if is_first:
            contest.database.update("versions", version.id, upload=None, **columns_for(files))
    if not is_first:
        discard_files(contest, files.entry)
    shutil.rmtree(upload.parent, ignore_errors=True)
    return version_with_id(contest, version.id) or version


def _check_room(contest: Contest, version: Version, size: int) -> None:
    """A small archive may unpack to a great deal."""
    others = "SELECT total(size) FROM versions WHERE team = ? AND id != ?"
    stored, most = (
        contest.database.value(others, version.team, version.id),
        contest.settings.storage,
    )
    if stored + size > most * 2**20:
        raise BadEntry(
            f"Unpacked, it would take your team past its {most} MB. "
            "Send something smaller, or ask the organiser for more storage."
        )
    if shutil.disk_usage(contest.folder).free < size + SPARE_DISK // 2:
        raise OSError(errno.ENOSPC, "The disk is too full to unpack an upload.")
