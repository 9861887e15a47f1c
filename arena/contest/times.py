"""Reads a time as people write it, and writes one back. What is ambiguous is refused."""

import contextlib
import re
from collections.abc import Iterable
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo
from functools import lru_cache
from unicodedata import normalize

from arena.errors import ArenaError
from arena.text import one_line

# Not the calendar module's, which follow the machine's locale.
_MONTHS = (
    *("January", "February", "March", "April", "May", "June", "July", "August"),
    *("September", "October", "November", "December"),
)
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_YEARS = range(1971, 3000)
_LONGEST = 100
_HOW = "Write it as in 2027-03-01 23:59."
_UNKNOWN = f"is not a date and time that Arena can read. {_HOW}"
# Not left to dateutil, which turns GMT+2 round, and trusts or drops a zone's name.
_CLOCK = re.compile(
    r"""(?:^|(?<=[\s,])|(?<=\d)t)(?P<hour>\d\d?)
    (?:[:h](?P<minute>\d\d)(?::(?P<second>\d\d(?:[.,]\d+)?))?
      |(?:\.(?P<dotted>\d\d))?(?=\s?[ap]\.?m\b))
    (?:\s?(?P<half>[ap])\.?m\b\.?)?
    (?:\s?(?P<utc>z|utc|gmt)(?![a-z]))?
    (?:\s?(?P<sign>[-+])(?P<hours>[01]?\d)(?::?(?P<minutes>[0-5]\d))?)?
    (?:\s\(?(?P<label>[a-z]{2,5})\)?$)?
    (?=$|[\s,])""",
    re.VERBOSE,
)
_WEEKDAY = re.compile(r"\b((?:mon|tue|wed|thu|fri|sat|sun)[a-z]*)\.?")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|(?<!-)\d\d)")
# It comes last, and not in 27-03-01, where it may as well be the first number.
_SHORT_YEAR = re.compile(r"^((?:\d\d?[/.] ?){2}|\d\d?\W+[a-z]+\W+|[a-z]+\W+\d\d?\W+)(\d\d)$")
# dateutil fills in what is missing from these. A whole date and no more leaves them 1:01:01 apart.
_FILLERS = datetime(2000, 1, 1), datetime(2004, 3, 3, 1, 1, 1)


class _Unreadable(Exception):
    """Its text follows the time in a sentence."""


def read_time(
    text: str, zone: tzinfo | None, *, end_of_day: bool = False, day_first: bool | None = None
) -> float:
    """Seconds since the epoch. A time with no offset is in `zone`, or else in this machine's.

    A date alone needs `end_of_day`, and 01/02/2027 needs `day_first`.
    """
    try:
        written, clock = _split(text)
        day = _date(written, day_first)
        if clock is None and not end_of_day:
            raise _Unreadable(f"has no time of day. Add one, as in {day} 23:59.")
        if clock is None:
            # If a clock change repeats the last hour, the day ends with the later one.
            return datetime(day.year, day.month, day.day, 23, 59, 59, 0, zone, fold=1).timestamp()
        wall = datetime(day.year, day.month, day.day) + _since_midnight(clock)
        return _instant(wall.replace(tzinfo=_stated_zone(clock) or zone), clock["label"])
    except _Unreadable as error:
        raise ArenaError(f"'{one_line(text, 60)}' {error}") from None


def day_comes_first(texts: Iterable[str]) -> bool | None:
    """Whether a column of times puts the day before the month. None if it shows neither or both."""
    orders = set()
    for text in texts:
        if found := _YEAR_LAST.fullmatch(_split(text)[0]):
            first, second = int(found[1]), int(found[3])
            if min(first, second) <= 12 < max(first, second):
                orders.add(first > second)
    return orders.pop() if len(orders) == 1 else None


def iso(when: float, zone: tzinfo | None) -> str:
    """'2027-03-01T23:59:00+01:00'."""
    return _local(when, zone).isoformat(timespec="seconds")


def in_words(when: float, zone: tzinfo | None) -> str:
    """'1 March 2027, 23:59 CET'."""
    local = _local(when, zone)
    return f"{_spelt(local)}, {local:%H:%M} {local.tzname()}"


def _local(when: float, zone: tzinfo | None) -> datetime:
    return datetime.fromtimestamp(when, UTC).astimezone(zone)


def _spelt(day: date) -> str:
    return f"{day.day} {_MONTHS[day.month - 1]} {day.year}"


def _split(text: str) -> tuple[str, re.Match[str] | None]:
    """The date's text, and the time of day if there is one."""
    plain = re.sub("[\u2010-\u2015\u2212]", "-", normalize("NFKC", text[: _LONGEST + 1]))
    plain = " ".join(plain.lower().split()) if len(text) <= _LONGEST else ""
    clock = _CLOCK.search(plain)
    rest = f"{plain[: clock.start()]} {plain[clock.end() :]}" if clock else plain
    return " ".join(re.sub(r",|\b(at|on|of|the)\b", " ", rest).split()).strip(" -"), clock


@lru_cache(maxsize=1024)  # dateutil is slow, and a course hands in on few days
def _date(text: str, day_first: bool | None) -> date:
    if re.fullmatch(r"2\d{3}-\d\d-\d\d", text):  # the usual deadline is spared a slow import
        with contextlib.suppress(ValueError):
            return date.fromisoformat(text)
    if re.fullmatch(r"\d{5}([. ]\d+)?", text):
        raise _Unreadable("is a spreadsheet's count of days. Format the column as date and time.")
    # dateutil would not check a weekday, and would take it for a missing day of the month.
    weekdays = _WEEKDAY.findall(text)
    text = re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", _WEEKDAY.sub("", text)).strip(" .")
    text = _SHORT_YEAR.sub(r"\g<1>20\2", text)
    day = _parsed(text, day_first=False)
    if day.year not in _YEARS:
        raise _Unreadable(f"is in the year {day.year}. {_HOW}")
    if not re.match(r"\D*\d{4}", text) and (other := _parsed(text, day_first=True)) != day:
        if day_first is None and not re.search(r"\d\. ?\d+\.", text):  # dots put the day first
            raise _Unreadable(
                f"may be {other.day} {_MONTHS[other.month - 1]} or "
                f"{day.day} {_MONTHS[day.month - 1]}. Write the date as {other} or {day}."
            )
        day = day if day_first is False else other
    if not all(map(_WEEKDAYS[day.weekday()].lower().startswith, weekdays)):
        raise _Unreadable(
            f"names the wrong day: {_spelt(day)} is a {_WEEKDAYS[day.weekday()]}. Correct one."
        )
    return day


def _parsed(text: str, day_first: bool) -> date:
    from dateutil.parser import parse

    try:
        one, other = (
            parse(text, default=each, ignoretz=True, dayfirst=day_first) for each in _FILLERS
        )
    except (ValueError, ArithmeticError) as error:
        # dateutil gives a cause only when it has found the parts, and they make no date.
        no_such_day = f"is not a day of the calendar. {_HOW}"
        raise _Unreadable(no_such_day if error.__cause__ else _UNKNOWN) from None
    if one.year != other.year and (one.month, one.day) == (other.month, other.day):
        raise _Unreadable(f"has no year. {_HOW}")
    year_is_written = re.search(rf"\b{one.year:04}\b", text)  # or dateutil chose the century
    if other - one != timedelta(hours=1, minutes=1, seconds=1) or not year_is_written:
        raise _Unreadable(_UNKNOWN)
    return one.date()


def _since_midnight(clock: re.Match[str]) -> timedelta:
    hour, minute = int(clock["hour"]), int(clock["minute"] or clock["dotted"] or 0)
    second = float((clock["second"] or "0").replace(",", "."))
    is_valid = minute < 60 and second < 60 and (hour, minute, second) <= (24, 0, 0)
    if clock["half"]:
        is_valid &= 1 <= hour <= 12
        hour = hour % 12 + (12 if clock["half"] == "p" else 0)
    if not is_valid:
        raise _Unreadable(f"has a time that no clock shows. {_HOW}")
    return timedelta(hours=hour, minutes=minute, seconds=second)


def _stated_zone(clock: re.Match[str]) -> tzinfo | None:
    if not clock["sign"]:
        return UTC if clock["utc"] else None
    offset = timedelta(hours=int(clock["hours"]), minutes=int(clock["minutes"] or 0))
    return timezone(-offset if clock["sign"] == "-" else offset)


def _instant(wall: datetime, label: str | None) -> float:
    early, late = wall.timestamp(), wall.replace(fold=1).timestamp()
    if early > late:
        raise _Unreadable("does not exist: the clocks go forward then. Choose another time.")
    if label:  # CST and IST each name several zones, so only this zone's own names are trusted
        for when in (early, late):
            if (_local(when, wall.tzinfo).tzname() or "").lower() == label:
                return when
        raise _Unreadable(
            f"says {label.upper()}, but the time zone in use is then "
            f"{_local(early, wall.tzinfo).tzname()}. Give an offset instead, "
            "as in 2027-03-01 23:59 -05:00."
        )
    if early < late:
        raise _Unreadable(
            "occurs twice: the clocks go back then. "
            f"Write {iso(early, wall.tzinfo)} or {iso(late, wall.tzinfo)}."
        )
    return early
