"""`arena contest init`: writes a commented `arena.toml`."""

import contextlib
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
from arena.contest.roster import read_roster
from arena.contest.settings import FILE, parse_settings
from arena.entries.discovery import installed_bots
from arena.errors import ArenaError
from arena.sandbox.limits import Limits
from arena.system import relative
from arena.text import ENCODING_FLAG

DEFAULT_BASELINES = ("random", "greedy", "minimax")


def start_contest(
    folder: Path,
    *,
    name: str | None,
    game: str,
    limits: Limits,
    baselines: Sequence[str],
    roster: Path | None,
    encoding: str,
    team_column: str,
    deadline: str | None,
    timezone: str | None,
    tell: Callable[[str], None],
) -> None:
    """One that is refused leaves nothing behind."""
    if (folder / FILE).exists():
        raise ArenaError(f"{folder / FILE} already exists. Edit it, or choose another folder.")
    if (folder / database.FILE).exists():
        raise ArenaError(
            f"{folder / database.FILE} holds a contest, whose {FILE} is missing. Put that back, "
            "or choose another folder."
        )
    if roster and not roster.exists() and (folder / roster).exists():
        roster = folder / roster
    if roster and roster.exists():
        read_roster(roster, encoding, team_column, how_to_state=ENCODING_FLAG)
    values = {
        "name": name or folder.resolve().name,
        "game": game,
        **asdict(limits),
        "baselines": [_from_folder(each, folder) for each in baselines or DEFAULT_BASELINES],
    }
    lines = {key: f"{key} = {_toml(value)}" for key, value in values.items()}
    inside = roster and roster.resolve().is_relative_to(folder.resolve())
    own_roster = roster and (roster.resolve() if inside else folder.resolve() / roster.name)
    place = own_roster.relative_to(folder.resolve()).as_posix() if own_roster else "roster.csv"
    lines["roster"] = "# " * (not roster) + f"roster = {_toml(place)}"
    for key, value, example in (
        ("encoding", encoding * (encoding != "utf-8"), "windows-1252"),
        ("team_column", team_column, "Group"),
        ("deadline", deadline, "2027-03-01 23:59"),
        ("timezone", timezone or _zone_here(deadline), "Europe/Berlin"),
    ):
        lines[key] = "# " * (not value) + f"{key} = {_toml(value or example)}"
    if with_offset := _with_offset(deadline):
        lines["deadline"] = f"deadline = {with_offset.isoformat()}"
    template = files(__package__).joinpath("arena.toml.txt").read_text("utf-8")
    parse_settings(text := Template(template).substitute(lines))
    if roster and own_roster and not inside and own_roster.exists():
        raise ArenaError(f"{own_roster} already exists. Give that as --roster, or remove it.")
    ours = [folder / name for name in (FILE, database.FILE, database.MARK, "entries")]
    made = [path for path in (*ours, own_roster, folder) if path and not path.exists()]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if roster and own_roster and not own_roster.exists():
            _bring_roster(roster, own_roster, tell)
        (folder / FILE).write_text(text, "utf-8")
        open_contest(folder, tell).database.close()
    except BaseException:
        for path in made:
            with contextlib.suppress(OSError):
                shutil.rmtree(path) if path.is_dir() else path.unlink()
        raise


def _bring_roster(roster: Path, copy: Path, tell: Callable[[str], None]) -> None:
    """Into the folder, so that the folder can be moved."""
    if roster.exists():
        shutil.copyfile(roster, copy)
        tell(f"Copied the roster to {relative(copy)}. That is now the one to edit.")
    else:
        copy.write_text("id,name,team,alias,email\n", "utf-8")
        tell(f"There was no {roster}, so {relative(copy)} is an empty roster to fill in.")


def _from_folder(baseline: str, folder: Path) -> str:
    name, equals, path = (
        baseline.rpartition("=") if not os.path.exists(baseline) else ("", "", baseline)
    )
    if path in [bot.name for bot in installed_bots()] or not os.path.exists(path):
        return baseline
    return f"{name}{equals}{relative(Path(path).resolve(), folder.resolve())}"


def _with_offset(deadline: str | None) -> datetime | None:
    with contextlib.suppress(ValueError):
        if (when := datetime.fromisoformat(deadline or "")).tzinfo:
            return when
    return None


def _zone_here(deadline: str | None) -> str | None:
    """So that times mean the same on any machine. None if the deadline is plainly elsewhere."""
    from tzlocal import get_localzone_name

    stated = _with_offset(deadline)
    if stated and stated.astimezone().utcoffset() != stated.utcoffset():
        return None
    try:
        return get_localzone_name()
    except (LookupError, OSError, ValueError):
        raise ArenaError(
            "Cannot tell this computer's time zone. Add, say, --timezone Europe/Berlin."
        ) from None


def _toml(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False).replace("\x7f", "")
    return text.encode("utf-8", "replace").decode()
