"""Reads `arena.toml`, the file that makes a folder a contest."""

import os
import re
import tomllib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, replace
from datetime import date, datetime, tzinfo
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo, available_timezones

import msgspec

from arena.contest.game_file import check_place, try_edit
from arena.contest.times import read_time
from arena.errors import ArenaError, GameError, suggest
from arena.games.registry import base_name, is_file, select_games, with_options
from arena.sandbox.limits import BadLimit, Limits
from arena.text import one_line, text_of

FILE = "arena.toml"
LARGEST_FILE = 2**16
LIMITS = {each.name: each.type for each in fields(Limits)}

Text = Annotated[str, msgspec.Meta(pattern=r"\A[^\0]*\Z")]
Paths = tuple[Text, ...]
Bots = Annotated[Paths, msgspec.Meta(max_length=20)]
Count = Annotated[int, msgspec.Meta(ge=1, le=10**7)]
Offer = dict[Text, Annotated[float, msgspec.Meta(ge=0, le=10**6)]]
RANK, BEATS = "rank", "beats_"
_IN_WORDS: dict[object, str] = {
    **dict.fromkeys((str, Text), "text in quotes"),
    Paths: 'a list, such as ["one", "two"]',
    Bots: 'a list of 20 bots at most, such as ["random", "greedy"]',
    Count: "a whole number from 1 to 10000000",
    Offer: "a table of marks, as in { beats_random = 40, rank = 60 }",
    int: "a whole number",
    float: "a number of seconds",
    bool: "true or false",
}
# For a line that is not TOML, by the first pattern that it holds.
_ADVICE = {
    "[“”„‘’]": 'Use straight quotes, as in: name = "Spring contest"',  # noqa: RUF001
    r"\\": "Write a path with / and not with a backslash.",
    r"(?i)^\s*deadline": 'Set it once, as in: deadline = "2027-03-01 23:59"',
    r"=\s*\d+,\d": "Write a number with a point, as in 0.2.",
    r"(?i)=\s*(true|false|yes|no)\s*$": "Set it once, to true or false, in small letters.",
    "": 'Give each setting once, as in: name = "Spring contest"',
}


@dataclass(frozen=True)
class ContestSettings:
    name: Text = "Bot contest"
    about: Text = ""
    game: Text = "playoff"  # as written, until `with_game` gives it its canonical name
    opening: int | None = None
    game_file: Path | None = None  # from the contest's folder; it is no setting of its own
    limits: Limits = field(default_factory=Limits)  # each of which is a setting
    baselines: Bots = ()
    house_bots: bool = False  # whether entries may load them
    roster: Text = ""
    encoding: Text = "utf-8"  # the roster's
    team_column: Text = ""
    deadline: float | None = None
    timezone: tzinfo | None = None  # None is this machine's
    count_late: bool = False
    matches: Count = 100  # each version's share of the ladder
    mark: Offer = field(default_factory=dict)
    handouts: Paths = ()
    earlier: Text = ""
    private: bool = False
    url: Text = ""
    storage: Count = 512  # megabytes of uploads, for each team


# Each setting's type, as it is written in the file.
KINDS = {each.name: each.type for each in fields(ContestSettings)}
KINDS |= LIMITS | {"opening": int} | dict.fromkeys(("deadline", "timezone"), Text)
del KINDS["limits"], KINDS["game_file"]


def read_settings(folder: Path) -> ContestSettings:
    return with_game(parse_settings(settings_text(folder)), folder)


def with_game(settings: ContestSettings, folder: Path, *, is_edit: bool = False) -> ContestSettings:
    """Runs the game's file, if it has one, which this process knows by its name from then on."""
    game = settings.game
    try:
        if settings.game_file:
            check_place(folder / settings.game_file, FILE)
        if settings.opening is not None:
            game = with_options(game, opening=settings.opening)
        if settings.game_file and is_edit:
            try_edit(game, folder)
        return replace(settings, game=_one_game(game, folder))
    except GameError:
        raise
    except ArenaError as error:
        keys = "game" if settings.opening is None else "game or opening"
        raise error.within(f"In {FILE}, {keys} is wrong.") from None


def settings_text(folder: Path) -> str:
    with (folder / FILE).open("rb") as file:
        data = file.read(LARGEST_FILE + 1)
    if len(data) > LARGEST_FILE:
        raise ArenaError(f"{FILE} is larger than {LARGEST_FILE >> 10} KB. Shorten it.")
    return text_of(FILE, data, "utf-8")


def parse_settings(text: str, inherited: Mapping[str, Any] | None = None) -> ContestSettings:
    """`inherited` stand in for the defaults. No game's file is opened."""
    values = {**(inherited or {}), **stated_in(text)}
    try:
        limits = Limits(**{key: values.pop(key) for key in LIMITS if key in values})
    except BadLimit as error:
        raise ArenaError(f"In {FILE}, {error.name} must be {error.wanted}.") from None
    if "deadline" in values:
        values |= _deadline(values["deadline"], values.get("timezone"))
    if is_file(game := values.get("game", "")):
        values["game_file"] = Path(os.path.expanduser(base_name(game)))
    return ContestSettings(limits=limits, **values)


def stated_in(text: str) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for spelling, value in _table_in(text).items():
        key = re.sub(r"[-\s]", "_", spelling.strip().lower())
        if key not in KINDS:
            hint = suggest(key, KINDS) or f" The settings are {', '.join(KINDS)}."
            if isinstance(value, dict):
                hint = f" Remove the line [{spelling}], since settings stand under no heading."
            raise ArenaError(f"{FILE} has no setting called '{one_line(spelling, 40)}'.{hint}")
        if key in values:
            raise ArenaError(f"{FILE} sets {key} twice. Keep one.")
        try:
            values[key] = _read(key, value)
        except ArenaError as error:
            raise error.within(f"In {FILE}, {key} is wrong.") from None
    if not values:
        raise ArenaError(
            f"{FILE} holds no settings, so it may be half saved. Save it again, or put back a copy."
        )
    return values


def public_address(text: str) -> str:
    """Without a last slash."""
    try:
        parts = urlsplit(text := text.strip())
        sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        sound = False
    if not sound or re.search(r"[\s?#;@\\\"<>]", text):
        raise ArenaError("Give a whole address, as in https://example.org/contest.")
    return text.rstrip("/")


def _table_in(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise ArenaError(f"{FILE} nests lists within lists. No setting needs that.") from None
    except ValueError as error:
        place = re.search(r"line (\d+)", str(error))  # it is no field before Python 3.14
        line = text.split("\n")[int(place[1]) - 1] if place else text.rstrip().rpartition("\n")[2]
        advice = next(advice for pattern, advice in _ADVICE.items() if re.search(pattern, line))
        raise ArenaError(
            f"{FILE} cannot be read at '{one_line(line, 60)}': {error}. {advice}"
        ) from None


def _read(key: str, given: Any) -> Any:
    if key == "deadline" and isinstance(given, date):
        return given
    kind, value = KINDS[key], given.strip() if isinstance(given, str) else given
    try:
        if kind in (Paths, Bots):  # a lone one needs no brackets, and a repeat counts once
            items = msgspec.convert([value] if isinstance(value, str) else value, list[str])
            value = [*dict.fromkeys(filter(None, map(str.strip, items)))]
        value = msgspec.convert(value, kind)
    except msgspec.ValidationError:
        shown = one_line(repr(given) if isinstance(given, str) else str(given), 40)
        wanted = (
            'a date and a time, as in "2027-03-01 23:59"' if key == "deadline" else _IN_WORDS[kind]
        )
        wanted += ", with no quotes" * (
            isinstance(given, str) and kind in (Count, int, float, bool)
        )
        raise ArenaError(f"It must be {wanted}, not {shown}.") from None
    return _MEANINGS[key](value) if key in _MEANINGS else value


def _deadline(value: date | str, zone: tzinfo | None) -> dict[str, Any]:
    """An offset knows of no change of the clocks, so it serves only for want of any zone."""
    if isinstance(value, datetime) and value.tzinfo:
        is_local = value.astimezone().utcoffset() == value.utcoffset()
        return {
            "deadline": value.timestamp(),
            "timezone": zone if zone or is_local else value.tzinfo,
        }
    try:
        return {"deadline": read_time(str(value), zone, end_of_day=True)}
    except ArenaError as error:
        raise ArenaError(f"In {FILE}, deadline is wrong. {error}") from None


def _offer(stated: dict[str, float]) -> dict[str, float]:
    offer = {}
    for spelling, marks in stated.items():
        key = re.sub(r"(?i)^beats[-_\s]+", BEATS, spelling.strip())
        if not (key.startswith(BEATS) or (key := key.lower()) == RANK):
            raise ArenaError(
                f"Marks are for {RANK} or {BEATS}NAME, not '{one_line(spelling, 40)}'."
            )
        offer[key] = marks
    return offer


def _game(text: str) -> str:
    if "," in base_name(text) and ".py" in text.lower():  # or each part would be run as a file
        raise ArenaError("A contest has one game, whose path may have no comma in it.")
    return text if is_file(text) else _one_game(text, Path())


def _one_game(text: str, folder: Path) -> str:
    game, *others = select_games([text], str(folder))
    if others:
        raise ArenaError("A contest has one rule set.").advising("'arena games' lists them.")
    return game


def _zone(text: str) -> tzinfo:
    known = {name.lower(): name for name in available_timezones()}
    if (name := text.lower().replace(" ", "_")) not in known:
        near = get_close_matches(name, known, n=1)
        hint = "".join(f" Did you mean '{known[each]}'?" for each in near)
        raise ArenaError(f"Name a zone such as Europe/Berlin.{hint}")
    return ZoneInfo(known[name])


_MEANINGS: dict[str, Callable[[Any], object]] = {
    "name": lambda text: one_line(text, 100) or ContestSettings.name,
    "game": _game,
    "mark": _offer,
    "sandbox": str.lower,
    "timezone": _zone,
    "url": public_address,
}
