"""Reads who is on a course and in which team, from a plain list or a platform's export."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from unicodedata import normalize

from arena.contest.people.names import name_key, squashed_names
from arena.contest.sheet_people import GROUPS, HEADINGS, Person, PersonColumns
from arena.spreadsheet import Sheet, SheetRow, heading_of, read_sheet
from arena.text import one_line

__all__ = ["Person", "name_key", "read_roster", "squashed_names"]

_HEADER = "Start the table with a header row such as: id,name,team"
_UNIQUE = {"id": "id", "canvas_id": "Canvas id", "moodle_id": "Moodle id", "github": "GitHub name"}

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
