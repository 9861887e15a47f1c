"""`arena contest init`: writes a commented `arena.toml`."""

import contextlib
import json
import os
import shutil
from collections.abc import Callable, Sequence
from dataclasses import asdict
from datetime import datetime
from difflib import get_close_matches
from importlib.resources import files
from pathlib import Path
from string import Template

from arena.contest import database
from arena.contest.game_file import COPIES
from arena.contest.opening import open_contest
from arena.contest.roster import read_roster
from arena.contest.settings import FILE, parse_settings
from arena.entries.discovery import installed_bots
from arena.entries.house_bots import default_baselines
from arena.errors import ArenaError, suggest
from arena.games.interface import Game
from arena.games.position import endless_calls_interrupted
from arena.games.registry import base_name, is_file, load_game, named_game, options_in, with_options
from arena.referee.game_check import check_for_a_site
from arena.runs.request import with_opening
from arena.sandbox.limits import Limits
from arena.system import relative
from arena.text import ENCODING_FLAG


def start_contest(
    folder: Path,
    *,
    name: str | None,
    game: str,
    opening: int | None,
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
    elif roster and (hint := suggest(roster.name, _named_like(roster))):
        raise ArenaError(f"There is no {roster}.{hint}")
    with endless_calls_interrupted():
        original, game, rules = _game_in(folder, game, opening)
        check_for_a_site(rules)
    values = {
        "name": name or folder.resolve().name,
        "game": game,
        **asdict(limits),
        "baselines": [
            _from_folder(each, folder) for each in baselines or default_baselines(rules.name)
        ],
    }
    lines = {key: f"{key} = {_toml(value)}" for key, value in values.items()}
    inside = roster and roster.resolve().is_relative_to(folder.resolve())
    own_roster = roster and (roster.resolve() if inside else folder.resolve() / roster.name)
    place = own_roster.relative_to(folder.resolve()).as_posix() if own_roster else "roster.csv"
    lines["opening"] = (
        "# opening = 4                 # random moves that start each hand, in a game in one file"
        if opening is None
        else f"opening = {opening}"
    )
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
    game_file = parse_settings(text := Template(template).substitute(lines)).game_file
    own_game = game_file and folder / game_file
    if roster and own_roster and not inside and own_roster.exists():
        raise ArenaError(f"{own_roster} already exists. Give that as --roster, or remove it.")
    ours = [folder / name for name in (FILE, database.FILE, database.MARK, "entries", COPIES)]
    made = [path for path in (*ours, own_roster, own_game, folder) if path and not path.exists()]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if roster and own_roster and not own_roster.exists():
            _bring_roster(roster, own_roster, tell)
        if original and own_game and not own_game.exists():
            shutil.copyfile(original, own_game)
            tell(f"Copied the game to {relative(own_game)}. That is now the one to edit.")
        (folder / FILE).write_text(text, "utf-8")
        open_contest(folder, tell).database.close()
    except BaseException:
        for path in made:
            with contextlib.suppress(OSError):
                shutil.rmtree(path) if path.is_dir() else path.unlink()
        raise


def _game_in(folder: Path, game: str, opening: int | None) -> tuple[Path | None, str, Game]:
    """Its file, if it has one; how `arena.toml` is to name it; and the game itself."""
    if not is_file(game):
        return None, game, load_game(with_opening(game, opening))
    path = Path(os.path.expanduser(base_name(game)))
    path = folder / path if not path.exists() and (folder / path).exists() else path
    name = with_opening(named_game(with_options(str(path), **options_in(game))).name, opening)
    path, home = path.parent.resolve() / path.name, folder.resolve()
    place = path.relative_to(home) if path.is_relative_to(home) else Path(path.name)
    if (home / place).exists() and (home / place).read_bytes() != path.read_bytes():
        raise ArenaError(f"{folder / place} already exists. Give that as --game, or remove it.")
    return path, with_options(place.as_posix(), **options_in(game)), load_game(name)


def _named_like(roster: Path) -> list[str]:
    """Far more alike than two files that only share a suffix."""
    beside = {path.stem: path.name for path in roster.parent.glob("*") if path.is_file()}
    return [beside[stem] for stem in get_close_matches(roster.stem, beside, cutoff=0.8)]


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
