"""Erases a person, and knows them again in an old download without keeping their name."""

import contextlib
import hashlib
import json
import re
import secrets
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from arena.contest.contest import BACKUPS, ERASING, FEEDBACK, SERVER_FOLDER, Contest
from arena.contest.final.finals import all_finals
from arena.contest.handing_in.versions import (
    REFUSED,
    UPLOADS,
    remove_leftovers,
    scratch_folder,
    versions_of,
)
from arena.contest.marking.feedback import OUR_FILES
from arena.contest.pages.site import update_site
from arena.contest.people.enrolment import ERASED, REMARKS
from arena.contest.people.names import name_key, squashed_names
from arena.contest.people.teams import (
    TeamMember,
    look_up,
    members,
    names_in_use,
    new_alias,
    people_called,
)
from arena.contest.roster import Person
from arena.entries.candidate import Author
from arena.entries.platforms import ANONYMOUS
from arena.errors import ArenaError, UsageError
from arena.report.html.page import summarise_with_page
from arena.sandbox.building import cache
from arena.store.connection import FILE
from arena.store.folder import erase_bots
from arena.store.logs import RUN_LOG
from arena.text import listed, printable

_FACT = "hashes of the erased"


class Erased:
    def __init__(self, contest: Contest) -> None:
        stored = contest.database.fact(_FACT) or {"salt": secrets.token_hex(16), "hashes": []}
        self._database, self._salt = contest.database, stored["salt"]
        self._hashes = stored["hashes"]

    def add(self, authors: Iterable[Author]) -> None:
        spellings = {
            each for author in authors for each in (*_keys(author), *squashed_names(author.name))
        }
        self._hashes = sorted({*self._hashes, *map(self._hash, spellings - {"", "participant"})})
        self._database.set_fact(_FACT, {"salt": self._salt, "hashes": self._hashes})

    def knows(self, author: Author) -> bool:
        # Moodle may write Group-Member.
        endings = [author.name[found.end() :] for found in re.finditer("-", author.name)]
        keys = [*_keys(author), *map(name_key, endings)]
        return bool(self._hashes) and any(self._hash(key) in self._hashes for key in keys)

    def _hash(self, text: str) -> str:
        return hashlib.sha256(f"{self._salt} {text}".encode("utf-8", "replace")).hexdigest()


def _keys(author: Author) -> list[str]:
    return [f"{author.platform} {author.id}" if author.name == ANONYMOUS else name_key(author.name)]


class Nobody(UsageError):
    """They may have been erased already."""


class ToErase(NamedTuple):
    name: str
    person: Person | None  # with no roster, a team's name will do
    teams: set[int]


def erase(contest: Contest, subject: ToErase) -> str:
    """Their matches stay, under a new alias, since everyone else's rating rests on them."""
    everyone, database = members(contest, with_leavers=True), contest.database
    _, person, teams = subject
    others = {each.team for each in everyone if each.person != person}
    alone = teams - others if person else teams
    database.run("PRAGMA secure_delete = ON")
    with database.transaction():
        Erased(contest).add(_spellings(contest, subject, alone))
        work = [version for team in alone for version in versions_of(contest, team)]
        entries = [each.entry for each in work if each.entry and each.entry.path]
        folders = [each.home(Path()) for each in entries]
        folders += [Path(UPLOADS, each.upload).parent for each in work if each.upload]
        if person:
            _forget(contest, person, teams)
        aliases = {team: _empty(contest, team) for team in alone}
        database.run("DELETE FROM jobs WHERE status NOT IN ('waiting', 'running')")
        database.set_fact(REMARKS, None)
        contest.record_event("erased a person")
        still_to_do = {
            "folders": list(map(str, folders)),
            "builds": [each.digest for each in entries],
            "runs": _erase_from_finals(contest, person, aliases),
        }
        database.set_fact(ERASING, still_to_do)
    finish_erasing(contest)
    shared = any(versions_of(contest, team) for team in teams - alone)
    kept = " The work of their team stays, since it is the other members' too." * shared
    kept += " Write any feedback again, since it has been deleted."
    places = database.fact(BACKUPS) or []
    backups = [each for each in places if (contest.folder / each).exists()]
    return f"Erased.{kept} Downloads, marks, copies and backups are yours to delete" + (
        f", such as {listed(backups, 'backup', most=100)}." if backups else "."
    )


def finish_erasing(contest: Contest) -> bool:
    """Whether there was anything to do. If it is cut short, it can be begun again."""
    database = contest.database
    if not (left := database.fact(ERASING)):
        return False
    for folder in left["folders"]:
        with contextlib.suppress(FileNotFoundError):
            shutil.rmtree(contest.folder / folder)
    for digest in left["builds"]:
        cache.forget(digest)
    for place, aliases in left["runs"].items():
        if ((folder := contest.folder / place) / FILE).exists():
            with scratch_folder(contest) as scratch:
                erase_bots(folder, aliases, scratch)
            summarise_with_page(folder, hurried=True, with_details=False)
    _erase_what_was_written(contest)
    remove_leftovers(contest, older_than=0)
    update_site(contest)
    database.run("PRAGMA secure_delete = ON")
    database.set_fact(ERASING, {key: {} for key in left})
    database.run("VACUUM")  # so that no free page holds a name
    database.set_fact(ERASING, None)
    database.rows("PRAGMA wal_checkpoint(TRUNCATE)")
    return True


def subject_of(contest: Contest, who: str) -> ToErase:
    found = people_called(who, members(contest, with_leavers=True))
    if not found and not contest.settings.roster and (named := look_up(contest, who)):
        return ToErase(named[0].name, None, {named[0].id})
    unmatched = contest.database.rows("SELECT id, name FROM authors WHERE team IS NULL")
    found = found or people_called(who, [TeamMember(Person(*row), 0) for row in unmatched])
    if not found:
        raise Nobody(f"Nobody in this contest is called '{who}'. Give an id, email or name.")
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
        "SELECT team FROM versions WHERE person = ?1 "
        "UNION SELECT team FROM lineups WHERE people = ?2 "
        "UNION SELECT id FROM teams WHERE first_key = ?3",
        *(person.id, json.dumps([person.id]), f"person {person.id}"),
    )
    return ToErase(printable(person.name), person, {team, *(number for (number,) in earlier)} - {0})


def _spellings(contest: Contest, subject: ToErase, alone: set[int]) -> list[Author]:
    """Whatever a download may call them."""
    person = subject.person or Person("", subject.name)
    rows = contest.database.rows("SELECT platform, id, name, person, team FROM authors")
    names = person.name, person.email, person.github, person.id
    return [
        *(Author(*row[:3]) for row in rows if row["person"] == person.id or row["team"] in alone),
        *(Author("", "", name) for name in names),
    ]


def _forget(contest: Contest, person: Person, teams: set[int]) -> None:
    run, own = contest.database.run, (person.id, person.name, json.dumps(sorted(teams)))
    theirs = "team IN (SELECT value FROM json_each(?3))"
    run(
        "DELETE FROM authors WHERE person = ?1 OR "
        f"(person IS NULL AND instr(name, ?2) AND (team IS NULL OR {theirs}))",
        *own,
    )
    run(
        f"UPDATE versions SET sender = '{ERASED}', person = NULL, comment = '', author = '' "
        f"WHERE person = ?1 OR (person IS NULL AND sender = ?2 AND {theirs})",
        *own,
    )
    run("UPDATE events SET who = ? WHERE who = ?", ERASED, person.id)
    run("DELETE FROM tokens WHERE holder = ?", f"person {person.id}")
    run("DELETE FROM people WHERE id = ?", person.id)
    run("UPDATE teams SET first_key = 'left ' || id WHERE first_key = ?", f"person {person.id}")
    run("UPDATE lineups SET key = '' WHERE key = ?", f"person {person.id}")
    run("UPDATE lineups SET sender = '' WHERE sender = ?", person.id)
    for number, ids in contest.database.rows("SELECT id, people FROM lineups"):
        if person.id in (people := json.loads(ids)):
            people.remove(person.id)
            contest.database.update("lineups", number, people=json.dumps(people))


def _empty(contest: Contest, team: int) -> str:
    database, own = contest.database, "version IN (SELECT id FROM versions WHERE team = ?)"
    alias = new_alias(names_in_use(contest))
    keys = dict.fromkeys(("key", "first_key"), f"{ERASED} {team}")
    names = dict.fromkeys(("name", "first_name", "alias"), alias)
    database.update("teams", team, **keys, **names, listed=False)
    database.run("UPDATE lineups SET key = '', people = '[]' WHERE team = ?", team)
    database.run(f"DELETE FROM logs WHERE {own}", team)
    database.run(f"DELETE FROM prints WHERE {own}", team)
    database.run(
        f"DELETE FROM duels WHERE {own} OR {own.replace('version', 'against', 1)}", team, team
    )
    database.run(f"UPDATE faults SET detail = '' WHERE {own}", team)
    database.run("DELETE FROM authors WHERE team = ?", team)
    database.run("DELETE FROM tokens WHERE holder = ?", f"team {team}")
    database.run(
        "UPDATE versions SET status = ?, detail = '', note = '', entry = NULL, upload = NULL, "
        "comment = '', author = '', size = 0, sender = ?, person = NULL WHERE team = ?",
        *(REFUSED, ERASED, team),
    )
    return alias


def _erase_from_finals(
    contest: Contest, person: Person | None, aliases: dict[int, str]
) -> dict[str, dict[str, str]]:
    """From their records. Returns each run that they played in, with the names to replace."""
    runs: dict[str, Any] = {}
    for final in all_finals(contest):
        players = [each for each in final.plan["players"] if each["team"] in aliases]
        names = {each["name"]: aliases[each["team"]] for each in players}
        for folder in final.all_folders(contest) if names else ():
            runs[str(contest.place_of(folder))] = names
        for player in players:
            player["name"] = aliases[player["team"]]
        final.plan["people"].pop(person.id if person else None, None)
        contest.database.update("finals", final.id, plan=json.dumps(final.plan))
    return runs


def _erase_what_was_written(contest: Contest) -> None:
    """All feedback, since rivals' names them too, and what the server's jobs have left."""
    for path in (contest.folder / each for each in contest.database.fact(FEEDBACK) or ()):
        if path.is_file():
            path.unlink()
        for file in path.glob("*"):
            if OUR_FILES.fullmatch(file.name):
                file.unlink()
        with contextlib.suppress(OSError):  # the organiser's own files stay
            path.rmdir()
    contest.database.set_fact(FEEDBACK, None)
    (contest.folder / RUN_LOG).unlink(missing_ok=True)
    waiting = " ".join(row[0] for row in contest.database.rows("SELECT request FROM jobs"))
    for path in (contest.folder / SERVER_FOLDER).glob("*"):
        if path.name not in waiting:
            shutil.rmtree(path) if path.is_dir() else path.unlink()
