"""Reads who a row is about, from a plain sheet's columns or a platform's.

Canvas marks      Student (or LastName, FirstName), ID, SIS User ID, SIS Login ID
Canvas groups     name, canvas_user_id, user_id, login_id, group_name
Moodle            First name, Last name (or Surname), ID number, Email address, Groups
Moodle worksheet  Identifier, Full name, ID number, Email address, Group
Classroom         identifier (or roster_identifier), github_username, name, group_name
Blackboard        Last Name, First Name, Username, Student ID
Brightspace       OrgDefinedId, Username, Last Name, First Name, Email
"""

import re
from dataclasses import dataclass

from arena.contest.people.names import name_key
from arena.spreadsheet import Sheet, SheetRow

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
