"""Reads a sheet in which the organiser states when work was handed in."""

from datetime import tzinfo
from pathlib import Path

from arena.contest.sheet_people import GROUPS, HEADINGS, NOTHING, Person, PersonColumns
from arena.contest.times import day_comes_first, read_time
from arena.errors import ArenaError
from arena.spreadsheet import Sheet, SheetRow, read_sheet
from arena.text import ENCODING_FLAG

# The earlier is preferred.
_TIME = (
    *("time", "submittedat", "lastmodifiedsubmission", "submissiontimestamp", "submissiontime"),
    *("handedin", "handedinat", "timesubmitted", "submitted", "timestamp", "datetime"),
)
_DATE = ("submissiondate", "datesubmitted", "date")
_TIMES_HEADER = "Start the table with a header row such as: id,time"


def read_hand_in_times(
    path: Path, zone: tzinfo | None, encoding: str = "utf-8"
) -> list[tuple[Person, float]]:
    """Each row that has a time, in order. A person holds only what the row says of them."""
    sheet = read_sheet(path, {*HEADINGS, *_TIME, *_DATE}, encoding, ENCODING_FLAG)
    if HEADINGS.isdisjoint(sheet.headings):
        raise sheet.missing("id, name, email or team", _TIMES_HEADER)
    columns = PersonColumns(sheet)
    if columns.team is None:  # it counts only where a team has that name
        columns.team = sheet.column(*GROUPS)
    written = _written_times(sheet)
    day_first = day_comes_first(text for _, text in written)
    times = []
    for row, text in written:
        if (person := columns.person(row)) is None:
            continue
        if person == Person("", ""):
            raise sheet.refusal(row, "the time is nobody's. Say whose it is, or remove the row.")
        try:
            times.append((person, read_time(text, zone, day_first=day_first)))
        except ArenaError as error:
            raise sheet.refusal(row, str(error)) from None
    return times


def _written_times(sheet: Sheet) -> list[tuple[SheetRow, str]]:
    time, date = sheet.column(*_TIME), sheet.column(*_DATE)
    if time is None and date is None:
        raise sheet.missing("time", _TIMES_HEADER)
    written = []
    for row in sheet.rows():
        day, clock = (
            "" if (text := sheet.cell(row, column)).lower() in NOTHING else text
            for column in (date, time)
        )
        # The day may have a column of its own, beside one that holds only the time of day.
        is_whole = clock and not _is_time_of_day(clock)
        if text := clock if is_whole else f"{day} {clock}".strip():
            written.append((row, text))
    return written


def _is_time_of_day(text: str) -> bool:
    return text.partition(":")[0].isdecimal()
