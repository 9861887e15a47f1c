"""Erases a person: whatever names them, and the work of a team that was theirs alone."""

import contextlib
import json
import shutil
from pathlib import Path
from typing import NamedTuple

from arena.contest.contest import SERVER_FOLDER, Contest
from arena.contest.final.finals import all_finals
from arena.contest.handing_in.versions import REFUSED, UPLOADS, discard_files, versions_of
from arena.contest.people.aliases import new_alias
from arena.contest.people.teams import Member, look_up, members, names_in_use, people_called
from arena.contest.sheets.roster import Person
from arena.errors import ArenaError, UsageError
from arena.store.database import Database
from arena.store.logs import RUN_LOG, bot_log, print_log
from arena.text import listed, printable, to_system

ERASED = "erased"


class Subject(NamedTuple):
    name: str
    person: Person | None  # with no roster, a team's name will do
    teams: set[int]


def erase(contest: Contest, subject: Subject) -> str:
    """Their matches stay, under a new alias, since everyone else's rating rests on them."""
    everyone, database = members(contest, with_leavers=True), contest.database
    _, person, teams = subject
    others = {each.team for each in everyone if each.person != person}
    alone = teams - others if person else teams
    work = [version for team in alone for version in versions_of(contest, team)]
    database.run("PRAGMA secure_delete = ON")
    with database.transaction():
        if person:
            _forget(contest, person, teams)
        for team in alone:
            _empty(contest, team)
        database.run("DELETE FROM jobs WHERE status NOT IN ('waiting', 'running')")
        contest.record_event("erased a person")
    for version in work:
        discard_files(contest, version.entry)
        if version.upload:
            upload = contest.folder / UPLOADS / to_system(version.upload)
            shutil.rmtree(upload.parent, ignore_errors=True)
    (contest.folder / RUN_LOG).unlink(missing_ok=True)
    for written in (contest.folder / SERVER_FOLDER).glob("*.zip"):
        written.unlink(missing_ok=True)
    _erase_from_finals(contest, person, alone)
    database.run("VACUUM")  # so that no free page holds a name
    database.rows("PRAGMA wal_checkpoint(TRUNCATE)")
    kept = " The work of their team stays, since it is the other members' too." * bool(
        teams - alone
    )
    return (
        f"Erased.{kept} Downloads, feedback, marks and backups that you have saved are yours to "
        "delete. So are the folders of finals, which keep the team's public name and its faults."
    )


def subject_of(contest: Contest, who: str) -> Subject:
    found = people_called(who, members(contest, with_leavers=True))
    if not found and not contest.settings.roster and (named := look_up(contest, who)):
        return Subject(named[0].name, None, {named[0].id})
    unmatched = contest.database.rows("SELECT id, name FROM authors WHERE team IS NULL")
    found = found or people_called(who, [Member(Person(*row), 0) for row in unmatched])
    if not found:
        raise UsageError(f"Nobody in this contest is called '{who}'. Give an id, email or name.")
    if len(found) > 1:
        ids = listed([each.person.id for each in found], "id")
        raise UsageError(f"More than one person is called '{who}'. Give the id: {ids}.")
    person, team = found[0]
    if contest.settings.roster and found[0] in members(contest):
        raise ArenaError(
            f"{person.name} is still on the roster, and would be read from it again. "
            f"Delete their row from {contest.settings.roster} first."
        )
    earlier = contest.database.rows(
        "SELECT team FROM versions WHERE person = ?1 UNION SELECT id FROM teams WHERE key = ?2",
        *(person.id, f"person {person.id}"),
    )
    return Subject(printable(person.name), person, {team, *(number for (number,) in earlier)} - {0})


def _forget(contest: Contest, person: Person, teams: set[int]) -> None:
    run, own = contest.database.run, (person.id, person.name, json.dumps(sorted(teams)))
    theirs = "team IN (SELECT value FROM json_each(?3))"
    run(
        "DELETE FROM authors WHERE person = ?1 OR "
        f"(person IS NULL AND instr(name, ?2) AND (team IS NULL OR {theirs}))",
        *own,
    )
    run(
        f"UPDATE versions SET sender = '{ERASED}', person = NULL "
        f"WHERE person = ?1 OR (person IS NULL AND sender = ?2 AND {theirs})",
        *own,
    )
    run("UPDATE events SET who = ? WHERE who = ?", ERASED, person.id)
    run("DELETE FROM tokens WHERE holder = ?", f"person {person.id}")
    run("DELETE FROM people WHERE id = ?", person.id)


def _empty(contest: Contest, team: int) -> None:
    database, own = contest.database, "version IN (SELECT id FROM versions WHERE team = ?)"
    alias = new_alias(names_in_use(contest))
    database.update("teams", team, key=f"{ERASED} {team}", name=alias, alias=alias, listed=False)
    database.run(f"DELETE FROM logs WHERE {own}", team)
    database.run(f"UPDATE faults SET detail = '' WHERE {own}", team)
    database.run("DELETE FROM authors WHERE team = ?", team)
    database.run("DELETE FROM tokens WHERE holder = ?", f"team {team}")
    database.run(
        "UPDATE versions SET status = ?, detail = '', entry = NULL, upload = NULL, size = 0, "
        "sender = ?, person = NULL WHERE team = ?",
        *(REFUSED, ERASED, team),
    )


def _erase_from_finals(contest: Contest, person: Person | None, teams: set[int]) -> None:
    """Their source and logs. The runs still open, but can no longer be resumed or repeated."""
    for final in all_finals(contest):
        names = {each["name"] for each in final.plan["players"] if each["team"] in teams}
        for folder in final.folders(contest):
            _erase_from_run(folder, names)
        for player in final.plan["players"]:
            player["name"] = ERASED if player["team"] in teams else player["name"]
        final.plan["people"].pop(person.id if person else None, None)
        contest.database.update("finals", final.id, plan=json.dumps(final.plan))


def _erase_from_run(folder: Path, names: set[str]) -> None:
    with contextlib.suppress(ArenaError, OSError), Database(folder) as run:
        for entry in (each for each in run.entries if each.name in names):
            shutil.rmtree(entry.home(folder), ignore_errors=True)
            bot_log(folder, entry).unlink(missing_ok=True)
            print_log(folder, entry).unlink(missing_ok=True)
            (folder / RUN_LOG).unlink(missing_ok=True)
