"""`arena contest init`: writes a commented `arena.toml`."""

import json
import os
import shutil
from collections.abc import Callable, Sequence
from dataclasses import asdict
from datetime import datetime
from importlib.resources import files
from pathlib import Path
from string import Template

from arena.contest import database
from arena.contest.opening import open_contest
from arena.contest.settings import FILE, parse_settings
from arena.contest.sheets.roster import read_roster
from arena.contest.sheets.times import iso, read_time
from arena.entries.discovery import installed_bots
from arena.errors import ArenaError
from arena.sandbox.limits import Limits
from arena.text import from_system, readable_name

DEFAULT_BASELINES = ("random", "greedy", "minimax")


def start_contest(
    folder: Path,
    *,
    name: str | None,
    game: str,
    limits: Limits,
    baselines: Sequence[str],
    roster: Path | None,
    deadline: str | None,
    tell: Callable[[str], None],
) -> None:
    """One that is refused leaves nothing behind."""
    if (folder / FILE).exists():
        raise ArenaError(f"{folder / FILE} already exists. Edit it, or choose another folder.")
    if roster and not roster.exists() and (folder / roster).exists():
        roster = folder / roster
    if roster and roster.exists():
        read_roster(roster)
    values = {
        "name": name or readable_name(folder.resolve().name),
        "game": game,
        **asdict(limits),
        "baselines": [_from_folder(each, folder) for each in baselines or DEFAULT_BASELINES],
    }
    lines = {key: f"{key} = {_toml(value)}" for key, value in values.items()}
    inside = roster and roster.resolve().is_relative_to(folder.resolve())
    own_roster = roster and (roster.resolve() if inside else folder.resolve() / roster.name)
    place = (
        from_system(own_roster.relative_to(folder.resolve()).as_posix())
        if own_roster
        else "roster.csv"
    )
    lines["roster"] = "# " * (not roster) + f"roster = {_toml(place)}"
    lines["deadline"] = "# " * (not deadline) + f"deadline = {_deadline(deadline or '2027-03-01')}"
    text = Template(files(__package__).joinpath("arena.toml.txt").read_text("utf-8")).substitute(
        lines
    )
    parse_settings(text)
    if roster and own_roster and not inside and own_roster.exists():
        raise ArenaError(f"{own_roster} already exists. Give that as --roster, or remove it.")
    ours = [folder / FILE, folder / database.FILE, folder / "entries", own_roster, folder]
    made = [path for path in ours if path and not path.exists()]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if roster and own_roster and not own_roster.exists():
            _bring_roster(roster, own_roster, tell)
        (folder / FILE).write_text(text, "utf-8")
        open_contest(folder, tell).database.close()
    except BaseException:
        for path in made:
            shutil.rmtree(path, ignore_errors=True) if path.is_dir() else path.unlink(
                missing_ok=True
            )
        raise


def _bring_roster(roster: Path, copy: Path, tell: Callable[[str], None]) -> None:
    """Into the folder, so that the folder can be moved."""
    if roster.exists():
        shutil.copyfile(roster, copy)
        tell(f"Copied the roster to {os.path.relpath(copy)}. That is now the one to edit.")
    else:
        copy.write_text("id,name,team,alias,email\n", "utf-8")
        tell(f"There was no {roster}, so {os.path.relpath(copy)} is an empty roster to fill in.")


def _from_folder(baseline: str, folder: Path) -> str:
    name, equals, path = (
        baseline.rpartition("=") if not os.path.exists(baseline) else ("", "", baseline)
    )
    if path in [bot.name for bot in installed_bots()] or not os.path.exists(path):
        return readable_name(baseline)
    return readable_name(
        f"{name}{equals}{os.path.relpath(os.path.realpath(path), folder.resolve())}"
    )


def _deadline(text: str) -> str:
    """With its offset, so that it is the same moment on any machine."""
    when = read_time(text, None, end_of_day=True)
    try:
        return iso(when, datetime.fromisoformat(text).tzinfo)
    except ValueError:
        return iso(when, None)


def _toml(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False).replace("\x7f", "")
    return text.encode("utf-8", "replace").decode()
