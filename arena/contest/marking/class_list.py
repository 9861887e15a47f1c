"""How each person stands, for the organiser's pages: the version, the trouble and the mark."""

from sqlite3 import Row
from typing import Any, NamedTuple

from arena.contest.contest import Contest
from arena.contest.dashboard import forfeits_of
from arena.contest.handing_in.deadlines import UNKNOWN, Deadlines
from arena.contest.handing_in.versions import (
    REFUSED,
    Version,
    all_versions,
    current_versions,
)
from arena.contest.ladder.standings import Rating, Ratings
from arena.contest.marking.marks import BadOffer, Marks, caution_for_gradebook
from arena.contest.people.teams import Team, entered_teams, members
from arena.text import count

MISSING, FAILING = "missing", "failing"
_FAILING_ONE_IN = 10  # matches forfeited


class Student(NamedTuple):
    """A row of the class list. `row` is as `arena contest grades` has it."""

    row: dict[str, Any]
    email: str
    team: Team
    time: float | None
    group: str  # MISSING, FAILING or nothing
    trouble: list[str]


class ClassList(NamedTuple):
    students: list[Student]
    source: str
    out_of: float | None
    undecided: list[Team]
    problem: str = ""  # with the marks on offer, which are then left out

    @property
    def caution(self) -> str:
        return caution_for_gradebook([each.row for each in self.students])

    def addresses(self, group: str) -> list[str]:
        return [each.email for each in self.students if each.group == group and each.email]


def _marks_in_brief(contest: Contest) -> tuple[Marks, str]:
    try:
        return Marks(contest, in_brief=True), ""
    except BadOffer as error:
        return Marks(contest, in_brief=True, offer={}), str(error)


def class_list(contest: Contest) -> ClassList:
    (marks, problem), versions = _marks_in_brief(contest), all_versions(contest)
    teams, deadlines = {team.name: team for team in entered_teams(contest)}, Deadlines(contest)
    emails = {person.id: person.email for person, _ in members(contest)}
    forfeiting = {
        team.id: f"version {version.number} forfeited {rating.forfeits:,} of "
        f"{count(rating.matches, 'match')} on the ladder: {fault['detail'] or fault['reason']}"
        for team, version, rating, fault in _forfeiting(contest)
    }
    students = []
    for row in marks.rows():
        team = teams[row["team"]]
        own, trouble = versions[team.id], [*filter(None, [forfeiting.get(team.id)])]
        if own and own[-1].status == REFUSED:
            trouble.append(f"version {own[-1].number} was refused: {own[-1].detail}")
        group = "" if team.withdrawn else MISSING if not own else FAILING * bool(trouble)
        flags = [each for each in row["flags"].split("; ") if each]
        trouble += [flag for flag in flags if not any(each.startswith(flag) for each in trouble)]
        shown = [*filter(None, [marks.version_of(team)]), *own]
        time = next((each.time for each in shown if each.number == row["version"]), None)
        students.append(Student(row, emails.get(row["id"], ""), team, time, group, trouble))
    undecided = [
        team
        for team in teams.values()
        if not team.withdrawn
        and any(deadlines.lateness(team, each) == UNKNOWN for each in versions[team.id])
    ]
    out_of = sum(marks.offer.values()) if marks.offer else None
    return ClassList(students, marks.source, out_of, undecided, problem)


def marks_of(contest: Contest, team: Team) -> dict[str, Any]:
    """A team's mark, with its working, and whether the final that counts could be played again."""
    marks, _ = _marks_in_brief(contest)
    row, version = marks.row_of(team), marks.version_of(team)
    return {
        "marks": marks,
        "mark_row": row,
        "working": marks.working(row) if row.get("rank") else [],
        "evidence": marks.evidence(team, version) if version else [],
    }


def _forfeiting(contest: Contest) -> list[tuple[Team, Version, Rating, Row]]:
    """Each with its commonest fault, the worst first. A change of rules can break any bot."""
    ratings = Ratings(contest)
    found = [
        (team, version, rating, fault)
        for team, version in current_versions(contest)
        if (rating := ratings.of(version.id)).forfeits * _FAILING_ONE_IN >= rating.matches > 0
        for fault in forfeits_of(contest, version)[:1]
    ]
    return sorted(found, key=lambda each: -each[2].forfeits / each[2].matches)
