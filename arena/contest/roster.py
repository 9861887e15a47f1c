"""Reads the organiser's sheets of people: the roster, and the times of handing in.

Canvas marks      Student (or LastName, FirstName), ID, SIS User ID, SIS Login ID
Canvas groups     name, canvas_user_id, user_id, login_id, group_name
Moodle            First name, Last name (or Surname), ID number, Email address, Groups
Moodle worksheet  Identifier, Full name, ID number, Email address, Group
Classroom         identifier (or roster_identifier), github_username, name, group_name
Blackboard        Last Name, First Name, Username, Student ID
Brightspace       OrgDefinedId, Username, Last Name, First Name, Email
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import tzinfo
from pathlib import Path
from unicodedata import normalize

from arena.contest.people.names import name_key, squashed_names
from arena.contest.times import day_comes_first, read_time
from arena.errors import ArenaError
from arena.spreadsheet import Sheet, SheetRow, heading_of, read_sheet
from arena.text import one_line

# Of two headings for one thing, the earlier is preferred.
_ID = (
    *("sisuserid", "id", "orgdefinedid", "idnumber", "studentid", "studentnumber", "studentno"),
    *("userid", "rosteridentifier"),
)
_NAME = ("name", "fullname", "studentname", "student")
_FIRST_NAME = ("firstname", "givenname", "forename")
_LAST_NAME = ("lastname", "surname", "familyname")
_EMAIL = ("email", "emailaddress")
_TEAM = ("team", "teamname", "teams", "teamnumber", "teamno", "teamid")
GROUPS = ("groupname", "group", "groups", "groupnumber")  # which may as well be labs or classes
_ALIAS = ("alias", "teamalias")
_CANVAS_ID = ("canvasuserid", "canvasid")
_GITHUB = ("githubusername", "github", "githublogin")
_LOGINS = ("sisloginid", "loginid", "username", "login", "integrationid")
HEADINGS = frozenset(
    {*_ID, *_NAME, *_FIRST_NAME, *_LAST_NAME, *_EMAIL, *_TEAM, *_ALIAS, *_CANVAS_ID, *_GITHUB}
    | {*GROUPS, *_LOGINS, "identifier", "moodleid"}
)
NOTHING = ("", "-", "--", "–", "—", "n/a")
# Taken as a name, any of these would make one team of all who have none.
_NO_TEAM = (*NOTHING, "na", "none", "null", "no team", "no group", "no groups", "default group")
_IN_NO_GROUP = "not a member of any group"  # Moodle's, which may go on
_ROUNDED = re.compile(r"\d(?:[.,]\d+E\+?|E\+)\d+", re.IGNORECASE)
_AS_A_NUMBER = re.compile(r"(\d+|\d{1,3}(?:,\d{3})+)(?:\.00?)?")
_PARTICIPANT = re.compile(r"Participant ?(\d+)", re.IGNORECASE)
_ADDRESS = re.compile(r"[^@\s]+@[^@\s]+")
_SURNAME_FIRST = re.compile(r"([^,]+), ?(?!(?:Jr|Sr|II|III|IV)\.?$)([^,]+)")
__all__ = ["Person", "name_key", "read_roster", "squashed_names"]
_HEADER = "Start the table with a header row such as: id,name,team"
_UNIQUE = {"id": "id", "canvas_id": "Canvas id", "moodle_id": "Moodle id", "github": "GitHub name"}
# The earlier is preferred.
_TIME = (
    *("time", "submittedat", "lastmodifiedsubmission", "submissiontimestamp", "submissiontime"),
    *("handedin", "handedinat", "timesubmitted", "submitted", "timestamp", "datetime"),
)
_DATE = ("submissiondate", "datesubmitted", "date")
_TIMES_HEADER = "Start the table with a header row such as: id,time"


@dataclass(frozen=True)
class Person:
    id: str  # the institution's, where there is one
    name: str
    email: str = ""
    team: str = ""
    alias: str = ""
    canvas_id: str = ""  # as in the file names of a Canvas download
    moodle_id: str = ""  # as in the file names of one Moodle assignment's download
    github: str = ""
    other_ids: tuple[str, ...] = ()


class PersonColumns:
    """Where a table keeps each thing about a person. A column that it lacks is None."""

    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet
        self.id = sheet.column(*_ID)
        self.name = sheet.column(*_NAME)
        self.first_name = sheet.column(*_FIRST_NAME)
        self.last_name = sheet.column(*_LAST_NAME)
        self.email = sheet.column(*_EMAIL)
        self.team = sheet.column(*_TEAM)
        self.alias = sheet.column(*_ALIAS)
        self.canvas_id = sheet.column(*_CANVAS_ID)
        self.moodle_id = sheet.column("moodleid")
        self.github = sheet.column(*_GITHUB)
        self.identifier = sheet.column("identifier")
        self.logins = [sheet.column(heading) for heading in _LOGINS if heading in sheet.headings]
        self.is_canvas = bool({"sisuserid", "sisloginid", "canvasuserid"} & {*sheet.headings})
        self.is_classroom = "githubusername" in sheet.headings and (
            self.identifier is not None or "rosteridentifier" in sheet.headings
        )
        # Moodle's worksheet has a group only for group work, as the others have a group_name.
        is_worksheet = self.identifier is not None and {"fullname", "status"} <= {*sheet.headings}
        if self.team is None and (is_worksheet or self.is_canvas or self.is_classroom):
            self.team = sheet.column("group" if is_worksheet else "groupname")
        if self.is_canvas and self.canvas_id is None:
            self.canvas_id = sheet.column("id")
            self.id = sheet.column(*(heading for heading in _ID if heading != "id"))
        if self.name is None and sheet.headings[1:2] == ["canvasuserid"]:
            self.name = 0  # Canvas translates this one heading of a list of groups

    def person(self, row: SheetRow) -> Person | None:
        """Whoever the row states, with nothing filled in. None for a row that is Canvas's own."""
        identifier = self._id(row, self.identifier)
        participant = _PARTICIPANT.fullmatch(identifier)
        own_id = self._id(row, self.id) or ("" if participant else identifier)
        name = self._name(row)
        if self.is_canvas and not own_id and name_key(name) in ("points possible", "student test"):
            return None
        others = [self._id(row, column) for column in self.logins]
        others += [] if participant else [identifier]
        addresses = filter(_ADDRESS.fullmatch, [*others, own_id])
        return Person(
            id=own_id,
            name=name,
            email=self._text(row, self.email) or next(addresses, ""),
            team=self._team(row),
            alias=self._text(row, self.alias),
            canvas_id=self._id(row, self.canvas_id),
            moodle_id=participant[1] if participant else self._id(row, self.moodle_id),
            github=self._text(row, self.github).removeprefix("@"),
            other_ids=tuple(dict.fromkeys(each for each in others if each and each != own_id)),
        )

    def _text(self, row: SheetRow, column: int | None) -> str:
        text = self.sheet.cell(row, column)
        return "" if text.lower() in NOTHING else text

    def _id(self, row: SheetRow, column: int | None) -> str:
        text = self._text(row, column).removeprefix("#")  # Brightspace's guard for leading zeros
        if _ROUNDED.fullmatch(text):
            raise self.sheet.refusal(
                row,
                f"a spreadsheet has rounded an id to '{text}'. Export the file again, and "
                "leave it unopened or import that column as text.",
            )
        number = _AS_A_NUMBER.fullmatch(text)
        return number[1].replace(",", "") if number else text

    def _name(self, row: SheetRow) -> str:
        first, last = self._text(row, self.first_name), self._text(row, self.last_name)
        whole = self._text(row, self.name)
        if self.is_canvas and (parts := _SURNAME_FIRST.fullmatch(whole)):
            return f"{parts[2]} {parts[1].strip()}"
        # Beside a column for one half of the name, `name` may hold just the other half.
        half = set() if first and last else {*name_key(first or last).split()}
        if whole and not half <= {*name_key(whole).split()}:
            return f"{first or whole} {last or whole}"
        return whole or f"{first} {last}".strip()

    def _team(self, row: SheetRow) -> str:
        team = self.sheet.cell(row, self.team)
        is_list = self.team is not None and self.sheet.headings[self.team] == "groups"
        if (is_list and "," in team) or team.lower().startswith("member of more than one group"):
            raise self.sheet.refusal(
                row,
                f"'{team}' is several groups, and a person has one team. Leave one, "
                "or add a column called team.",
            )
        return "" if team.lower() in _NO_TEAM or team.lower().startswith(_IN_NO_GROUP) else team


_Listed = list[tuple[SheetRow, Person]]


def read_roster(
    path: Path,
    encoding: str = "utf-8",
    team_column: str = "",
    remark: Callable[[str], None] = lambda _: None,
    how_to_state: str = 'add this line to arena.toml: encoding = "windows-1252"',
) -> list[Person]:
    """Everyone, in the file's order. A team's members all have its one spelling and alias."""
    sheet = read_sheet(path, HEADINGS, encoding, how_to_state)
    columns = PersonColumns(sheet)
    _check_columns(columns)
    if team_column:
        named = sheet.column(heading_of(team_column))
        columns.team = columns.team if named is None else named
        if columns.team is None:
            raise sheet.missing(one_line(team_column, 40), "Add it, or change team_column.")
    elif columns.team is None and (group := sheet.column(*GROUPS)) is not None:
        title = sheet.cell(sheet.header, group)
        remark(
            f"Everyone on the roster works alone, since its column {title} may hold lab groups. "
            f'If those are the teams, add this line to arena.toml: team_column = "{title}"'
        )
    listed = [
        (row, _completed(person, row, columns))
        for row in sheet.rows()
        if (person := columns.person(row)) and person != Person("", "")
    ]
    _check_unique(sheet, listed)
    aliases = _aliases(sheet, listed)
    spellings: dict[str, str] = {}
    return [
        replace(
            person,
            team=spellings.setdefault(_key(person.team), person.team),
            alias=aliases.get(_team_of(person), ""),
        )
        for _, person in listed
    ]


def _check_columns(columns: PersonColumns) -> None:
    ids = {columns.id, columns.identifier, columns.email, columns.canvas_id, columns.github}
    if {*ids, *columns.logins} == {None}:
        raise columns.sheet.missing("id", _HEADER)
    if {columns.name, columns.first_name, columns.last_name} == {None} and not columns.is_classroom:
        raise columns.sheet.missing("name", _HEADER)


def _completed(person: Person, row: SheetRow, columns: PersonColumns) -> Person:
    """A platform may know no institution's id, and Classroom no name. The next best stands in."""
    own_id = person.id
    is_plain = columns.id is not None and columns.sheet.headings[columns.id] == "id"
    if not own_id and not is_plain:
        others = (*person.other_ids, person.email, person.github, person.canvas_id)
        own_id = next(filter(None, others), person.moodle_id)
    name = person.name or (own_id if columns.is_classroom else "")
    if not own_id or not name:
        who = name or own_id or person.email or person.team or person.alias
        raise columns.sheet.refusal(
            row, f"'{who}' has no {'name' if own_id else 'id'}. Fill it in, or remove the row."
        )
    other_ids = tuple(each for each in person.other_ids if each != own_id)
    return replace(person, id=own_id, name=name, other_ids=other_ids)


def _check_unique(sheet: Sheet, listed: _Listed) -> None:
    lines: dict[tuple[str, str], int] = {}
    for row, person in listed:
        for field, label in _UNIQUE.items():
            value: str = getattr(person, field)
            if value and (line := lines.setdefault((field, value.casefold()), row.line)) < row.line:
                raise sheet.refusal(
                    row,
                    f"the {label} '{value}' is also on line {line}. "
                    f"Give each person one row, and their own {label}.",
                )


def _aliases(sheet: Sheet, listed: _Listed) -> dict[tuple[str, str], str]:
    """Each team's alias, which one member's row is enough to give."""
    of_team: dict[tuple[str, str], tuple[SheetRow, Person]] = {}
    owners: dict[str, tuple[SheetRow, Person]] = {}
    for row, person in listed:
        if not person.alias:
            continue
        earlier, other = of_team.setdefault(_team_of(person), (row, person))
        if _key(other.alias) != _key(person.alias):
            raise sheet.refusal(
                row,
                f"the team '{other.team}' has the alias '{person.alias}' here and "
                f"'{other.alias}' on line {earlier.line}. Keep one.",
            )
        earlier, other = owners.setdefault(_key(person.alias), (row, person))
        if _team_of(other) != _team_of(person):
            raise sheet.refusal(
                row,
                f"the alias '{person.alias}' is taken by '{other.team or other.name}' on line "
                f"{earlier.line}. Give each team its own.",
            )
    return {team: person.alias for team, (_, person) in of_team.items()}


def _team_of(person: Person) -> tuple[str, str]:
    """Someone with no team is a team of one."""
    return _key(person.team), "" if person.team else person.id


def _key(name: str) -> str:
    return "".join(normalize("NFKC", name).casefold().split())


def read_hand_in_times(
    path: Path, zone: tzinfo | None, encoding: str = "utf-8", how_to_state: str = ""
) -> list[tuple[Person, float]]:
    """Each row that has a time, in order. A person holds only what the row says of them."""
    sheet = read_sheet(path, {*HEADINGS, *_TIME, *_DATE}, encoding, how_to_state)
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
