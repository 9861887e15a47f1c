"""What the organiser sees of the contest, and a team of itself. Both hold private things."""

from sqlite3 import Row
from typing import Any, NamedTuple

from arena.contest import jobs
from arena.contest.contest import PAUSED, Contest
from arena.contest.final.finals import published_final
from arena.contest.handing_in.checking import waiting_versions
from arena.contest.handing_in.deadlines import LATE, UNKNOWN, Deadlines
from arena.contest.handing_in.logs import clues_of
from arena.contest.handing_in.versions import (
    ACCEPTED,
    REFUSED,
    Version,
    all_versions,
    current_versions,
    last_accepted,
    versions_of,
)
from arena.contest.ladder.duels import MOST_OPEN, duels_of
from arena.contest.ladder.matches import MatchReader
from arena.contest.ladder.progress import in_a_duel, on_the_ladder
from arena.contest.ladder.standings import Rating, Ratings, Standings
from arena.contest.listing import event_rows
from arena.contest.marking.marks import BadOffer, Marks
from arena.contest.opening import change_of_rules
from arena.contest.pages.views import chart_of, line_of, rivals_of
from arena.contest.people.enrolment import REMARKS
from arena.contest.people.teams import Team, entered_teams, members, members_by_team
from arena.contest.settings import FILE
from arena.text import count

_MATCHES_SHOWN, _JOBS_SHOWN, _EVENTS_SHOWN, _DUELS_SHOWN = 12, 5, 100, 5
MISSING, FAILING = "missing", "failing"
_FAILING_ONE_IN = 10  # matches forfeited


def organiser_dashboard(
    contest: Contest, standings: Standings, problems: list[str]
) -> dict[str, Any]:
    fact, settings = contest.database.fact, contest.settings
    files = {name: contest.folder / name for name in (FILE, settings.roster) if name}
    return {
        "teams": entered_teams(contest),
        "people": len(members(contest)),
        "playing": standings.teams,
        "matches": standings.matches,
        "queue": len(waiting_versions(contest)),
        "problems": [*filter(None, [*problems, change_of_rules(contest)]), *(fact(REMARKS) or ())],
        "paused": fact(PAUSED),
        "files": files,
        "jobs": [job for job in jobs.all_jobs(contest) if job.kind != jobs.MARKS][:_JOBS_SHOWN],
        "events": event_rows(contest, _EVENTS_SHOWN),
    }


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
        f"{count(rating.matches, 'match')}: {fault['detail'] or fault['reason']}"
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
        time = next((each.time for each in own if each.number == row["version"]), None)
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
        "working": marks.working(row) if row["status"] == "entered" else [],
        "evidence": marks.evidence(team, version) if version else [],
    }


def _forfeiting(contest: Contest) -> list[tuple[Team, Version, Rating, Row]]:
    """Each with its commonest fault, the worst first. A change of rules can break any bot."""
    ratings = Ratings(contest)
    found = [
        (team, version, rating, fault)
        for team, version in current_versions(contest)
        if (rating := ratings.of(version.id)).forfeits * _FAILING_ONE_IN >= rating.matches > 0
        for fault in _forfeits_of(contest, version)[:1]
    ]
    return sorted(found, key=lambda each: -each[2].forfeits / each[2].matches)


def _forfeits_of(contest: Contest, version: Version) -> list[Row]:
    """Under today's rules, by reason."""
    return contest.database.rows(
        "SELECT reason, count(DISTINCT match) AS times, max(match) AS match, detail "
        "FROM faults CROSS JOIN matches ON id = match "
        "WHERE version = ? AND period = ? GROUP BY reason ORDER BY times DESC",
        *(version.id, contest.period),
    )


def team_dashboard(contest: Contest, team: Team, standings: Standings) -> dict[str, Any]:
    versions, deadlines = versions_of(contest, team.id), Deadlines(contest)
    ratings, reader = Ratings(contest, team.id), MatchReader(contest, [team.id])
    latest, current = next(reversed(versions), None), last_accepted(versions)
    accepted = [each for each in versions if each.status == ACCEPTED]
    previous = next(iter(accepted[-2:-1]), None)
    return {
        "team": team,
        "people": members_by_team(contest)[team.id],
        "standings": standings,
        "row": standings.row_of(team),
        "final": published_final(contest),
        "latest": latest,
        "clues": clues_of(contest, latest.id) if latest else "",
        "latest_is_late": latest and deadlines.lateness(team, latest) == LATE,
        "numbers": {each.id: each.number for each in versions},
        "accepted": accepted[::-1],
        "previous": previous,
        "progress": previous and on_the_ladder(contest, ratings, accepted[-1], previous),
        "duels": [(each, in_a_duel(each.result)) for each in duels_of(contest, team, _DUELS_SHOWN)],
        "most_duels": MOST_OPEN,
        "baselines": [row.team for row in standings.ranking if row.baseline],
        "chart": chart_of(team, [(each, ratings.of(each.id)) for each in accepted], standings),
        "current": current,
        "versions": [
            (each, ratings.of(each.id), deadlines.lateness(team, each))
            for each in reversed(versions)
        ],
        "own_deadline": deadlines.of(team),
        "counting": deadlines.counting(team, versions),
        "passed_over": [
            deadlines.why_passed_over(team, each)
            for each in deadlines.passed_over(team, versions)[-1:]
        ],
        "lines": [line_of(match, team) for match in reader.newest(team.id, _MATCHES_SHOWN)],
        "forfeits": _forfeits_of(contest, current) if current else [],
        "rivals": rivals_of(contest, current, standings),
    }
