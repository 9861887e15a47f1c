"""Opens a contest, and takes in whatever the organiser has changed in its files."""

import hashlib
import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from arena.contest.contest import Contest, Rules
from arena.contest.database import StorageError
from arena.contest.handing_in.baselines import update_baselines
from arena.contest.handing_in.versions import remove_leftovers
from arena.contest.people.enrolment import enrol
from arena.contest.settings import FILE, LIMITS, read_settings
from arena.contest.sheets.roster import read_roster
from arena.errors import ArenaError
from arena.text import count, to_system

Warn = Callable[[str], None]


def check_is_contest(folder: Path) -> None:
    if not (folder / FILE).is_file():
        above = [each for each in folder.resolve().parents if (each / FILE).is_file()]
        here = "This folder" if folder == Path() else str(folder)
        init = "arena contest init" if folder == Path() else f"arena contest init {folder}"
        way_out = f"Go to {above[0]}, which is one." if above else f"To start one, type: {init}"
        raise ArenaError(f"{here} is not a contest, since it has no {FILE}. {way_out}")


def open_contest(folder: Path, warn: Warn, *, requires_sandbox: bool = False) -> Contest:
    check_is_contest(folder)
    contest = Contest(folder, read_settings(folder), requires_sandbox=requires_sandbox)
    try:
        refresh(contest, warn)
        remove_leftovers(contest)
        if notice := change_of_rules(contest):
            warn(notice)
    except BaseException:
        contest.database.close()
        raise
    return contest


def refresh(contest: Contest, warn: Warn) -> bool:
    """Whether anything had changed. After an error, the last good settings stand."""
    if (state := _state_of_files(contest)) == contest.files_read:
        return False
    contest.files_read, before = state, contest.settings
    try:
        contest.settings = settings = read_settings(contest.folder)
        if contest.requires_sandbox:
            contest.settings = replace(settings, limits=replace(settings.limits, sandbox="require"))
        update_baselines(contest, warn)
        _update_people(contest, warn)
    except BaseException as error:
        contest.settings = before
        if isinstance(error, StorageError | OSError):  # which may pass with no change to a file
            contest.files_read = None
        raise
    if contest.settings != before:  # which may name other files
        contest.files_read = _state_of_files(contest)
    return True


def change_of_rules(contest: Contest) -> str:
    """What will happen, from when the rule set or limits change until a match is played so."""
    database = contest.database
    last = database.value("SELECT period FROM matches ORDER BY id DESC LIMIT 1")
    if last in (None, contest.period):
        return ""
    rules = contest.rules_of_periods()
    counts = dict(database.tuples("SELECT period, sum(matches) / 2 FROM ratings GROUP BY period"))
    takes_up = counts.get(contest.period)
    return (
        f"The rules have changed: {_differences(rules[last], rules[contest.period])}. "
        f"The {count(counts[last], 'match')} under the old rules are kept, but not rated with new "
        + (
            f"ones. The ladder goes back to the {count(takes_up, 'match')} under these rules."
            if takes_up
            else "ones, so the ladder starts afresh. Changing back would bring them back."
        )
    )


def _differences(old: Rules, new: Rules) -> str:
    changed = [
        f"{key} was {str(old[key]).lower()} and is {str(new[key]).lower()}"
        for key in ("game", *LIMITS)
        if old[key] != new[key]
    ]
    return ", ".join(changed) or f"another version of {new['game']} is installed"


def _update_people(contest: Contest, warn: Warn) -> None:
    database, name = contest.database, contest.settings.roster
    path = contest.folder / to_system(name)
    if name and not path.is_file():
        raise ArenaError(f"{FILE} names the roster '{name}', but there is no such file here.")
    people = read_roster(path) if name else None
    digest = people is not None and hashlib.sha256(repr(people).encode()).hexdigest()
    if (database.fact("roster") or False) != digest:
        with database.transaction():
            if people is not None:
                enrol(contest, people, warn)
            database.set_fact("roster", digest)


def _state_of_files(contest: Contest) -> list[object]:
    settings, state = contest.settings, list[object]()
    for name in (FILE, settings.roster, *(each.rpartition("=")[2] for each in settings.baselines)):
        try:
            found = os.stat(contest.folder / to_system(name))
            state.append(name and (found.st_mtime_ns, found.st_size, found.st_ino))
        except OSError:
            state.append(None)
    return state
