"""Opens a contest, and takes in whatever the organiser has changed in its files."""

import contextlib
import hashlib
import os
import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from arena.contest import database
from arena.contest.contest import ERASING, Contest, Rules
from arena.contest.database import INHERITED, StorageError
from arena.contest.game_file import copy_of, keep_copy
from arena.contest.handing_in.baselines import update_baselines
from arena.contest.handing_in.versions import remove_leftovers
from arena.contest.people.enrolment import REMARKS, chosen_names, enrol
from arena.contest.roster import read_roster
from arena.contest.settings import (
    FILE,
    LIMITS,
    ContestSettings,
    parse_settings,
    read_settings,
    settings_text,
    with_game,
)
from arena.errors import ArenaError
from arena.games.registry import adopt, game_files, is_file
from arena.text import count

Warn = Callable[[str], None]
_SETTLING = 0.05  # seconds
_TEXTS, _MOST_TEXTS = "settings read", 20  # the fact: each arena.toml that was taken, latest last
_LADDERS_RULES, _LOGGED_RULES = "ladder's rules", "logged rules"  # the facts: each is a period


def check_is_contest(folder: Path) -> None:
    if not (folder / FILE).is_file():
        above = [each for each in folder.resolve().parents if (each / FILE).is_file()]
        here = "This folder" if folder == Path() else str(folder)
        init = "arena contest init" if folder == Path() else f"arena contest init {folder}"
        if (folder / database.FILE).exists():
            raise ArenaError(f"This contest's {FILE} is missing. Put it back, as from a backup.")
        way_out = f"Go to {above[0]}, which is one." if above else f"To start one, type: {init}"
        raise ArenaError(f"{here} is not a contest, since it has no {FILE}. {way_out}")


def open_contest(
    folder: Path, warn: Warn, *, requires_sandbox: bool = False, check: bool = True
) -> Contest:
    check_is_contest(folder)
    if not (folder / database.FILE).exists():
        read_settings(folder)  # so that wrong ones begin nothing
    is_read_only = database.is_read_only(folder)
    contest = Contest(
        folder,
        ContestSettings(),
        requires_sandbox=requires_sandbox,
        check=check,
        only_reading=is_read_only,
    )
    try:
        for remark in contest.database.remarks:
            warn(remark)
        refresh(contest, warn)
        remove_leftovers(contest)
        with contextlib.suppress(OSError):
            (folder / database.MARK).touch()
        if notice := change_of_rules(contest):
            warn(notice)
        if contest.database.fact(ERASING):
            warn("A person is only partly erased. 'arena contest erase WHO' finishes that.")
        if is_read_only:  # or a change would seem to be made, and be lost with the copy
            contest.database.run("PRAGMA query_only = ON")
    except BaseException:
        contest.database.close()
        raise
    return contest


def refresh(contest: Contest, warn: Warn) -> bool:
    """Whether anything had changed. After an error, the last good settings stand."""
    state = _state_of(contest, contest.files_read or [FILE])
    if state == contest.files_read:
        return False
    if is_edit := bool(contest.files_read):  # an editor may be in the middle of saving
        time.sleep(_SETTLING)
        if _state_of(contest, state) != state:
            return False
    # Each file's state is taken before it is read, so a change meanwhile is seen the next time.
    contest.files_read, before = state, contest.settings
    source_before = game_files([before.game])
    try:
        text = settings_text(contest.folder)
        settings = _settings_in(contest, text)
        if contest.requires_sandbox:
            settings = replace(settings, limits=replace(settings.limits, sandbox="require"))
        baselines = (each.rpartition("=")[2] for each in settings.baselines)
        named = map(str, filter(None, (settings.roster, settings.game_file, *baselines)))
        contest.files_read = _state_of(contest, named) | {FILE: state[FILE]}
        contest.settings = with_game(settings, contest.folder, is_edit=is_edit)
        _update_teams(contest, warn)
        _remember(contest, text)
        keep_copy(contest.folder, contest.settings.game)
        _log_rules(contest)
    except BaseException as error:
        contest.settings = before
        adopt({}, source_before)
        if isinstance(error, StorageError | OSError):  # which may pass with no change to a file
            contest.files_read = {}
        raise
    return True


def _settings_in(contest: Contest, text: str) -> ContestSettings:
    """A save that was cut short may well be sound TOML, but it is the start of the last one."""
    inherited, known = contest.database.fact(INHERITED), contest.database.fact(_TEXTS) or [""]
    settings = parse_settings(text, inherited)
    if text not in known and known[-1].startswith(text):
        lost = known[-1].removeprefix(text)
        is_one_line = "\n" not in lost.strip() and "\n" in (text[-1], lost[0])
        if not is_one_line and settings != parse_settings(known[-1], inherited):
            raise ArenaError(
                f"{FILE} has lost its end, so it may be half saved. Save it again, or put back "
                "a copy. If you meant to delete that much, add the line: # end"
            )
    return settings


def _remember(contest: Contest, text: str) -> None:
    known = contest.database.fact(_TEXTS) or []
    if known[-1:] != [text]:
        others = [each for each in known if each != text]
        contest.database.set_fact(_TEXTS, [*others[-_MOST_TEXTS:], text])


def change_of_rules(contest: Contest) -> str:
    """What will happen, from when the game or the limits change until the ladder takes them up."""
    last = _period_noted(contest, _LADDERS_RULES)
    if last in (None, contest.period):
        return ""
    rules = contest.rules_of_periods()
    counts = dict(contest.database.tuples("SELECT id, matches FROM periods"))
    old, takes_up = counts[last], counts[contest.period]
    if not (old or takes_up):
        return ""
    notice = f"The rules have changed: {_differences(rules[last], rules[contest.period])}."
    if old:
        notice += (
            f" The {count(old, 'match')} under the old rules {'is' if old == 1 else 'are'} kept, "
            "but not rated with new ones"
        )
        notice += "." if takes_up else ", so the ladder starts afresh."
    if takes_up:
        return f"{notice} The ladder goes back to the {count(takes_up, 'match')} under these rules."
    return f"{notice} Changing back would bring them back."


def note_ladders_rules(contest: Contest) -> None:
    """The ladder has taken up today's rules, though it may have nothing to play."""
    if contest.database.fact(_LADDERS_RULES) != contest.period:
        contest.database.set_fact(_LADDERS_RULES, contest.period)


def _log_rules(contest: Contest) -> None:
    period = contest.period
    if _period_noted(contest, _LOGGED_RULES) == period:
        return
    with contest.database.transaction():  # several processes see one edit
        if (last := _period_noted(contest, _LOGGED_RULES)) not in (None, period):
            rules = contest.rules_of_periods()
            old, new = rules[last], rules[period]
            what = f"changed the rules: {_differences(old, new)}"
            contest.announce(f"The rules have changed: {_differences(old, new)}.")
            if is_file(new["game"]) and old["digest"] != new["digest"]:
                what += f"; the file is kept as {copy_of(new['game'], new['digest']).as_posix()}"
            contest.record_event(what)
        contest.database.set_fact(_LOGGED_RULES, period)


def _period_noted(contest: Contest, fact: str) -> Any:
    """An earlier release noted none, but its last match tells. None in a new contest."""
    select = "SELECT period FROM matches ORDER BY id DESC LIMIT 1"
    return contest.database.fact(fact) or contest.database.value(select)


def _differences(old: Rules, new: Rules) -> str:
    changed = [
        f"{key} was {str(old[key]).lower()} and is {str(new[key]).lower()}"
        for key in ("game", *LIMITS)
        if old[key] != new[key]
    ]
    edit = (
        "the file of {} has been edited"
        if is_file(new["game"])
        else "another version of {} is installed"
    )
    is_edited = old["game"] == new["game"] and old["digest"] != new["digest"]
    return ", ".join(changed + [edit.format(new["game"])] * is_edited)


def _update_teams(contest: Contest, warn: Warn) -> None:
    settings, remarks = contest.settings, list[str]()
    path, people = contest.folder / settings.roster, None
    if settings.roster:
        if not path.is_file():
            raise ArenaError(
                f"{FILE} names the roster '{settings.roster}', but there is no such file here."
            )
        people = read_roster(path, settings.encoding, settings.team_column, remarks.append)
    update_baselines(contest, chosen_names(contest, people), warn)
    digest = people is not None and hashlib.sha256(repr(people).encode()).hexdigest()
    if (contest.database.fact("roster") or False) != digest:
        with contest.database.transaction():
            remarks += enrol(contest, people)
            contest.database.set_fact("roster", digest)
            contest.database.set_fact(REMARKS, remarks)
        for remark in remarks:
            warn(remark)


def _state_of(contest: Contest, names: Iterable[str]) -> dict[str, object]:
    state: dict[str, object] = dict.fromkeys(names)
    for name in state:
        with contextlib.suppress(OSError):
            found = os.stat(contest.folder / name)
            state[name] = found.st_mtime_ns, found.st_size, found.st_ino
    return state
