"""What the organiser sees of the contest, and a team of itself. Both hold private things."""

from sqlite3 import Row
from typing import Any

from arena.contest import jobs
from arena.contest.contest import PAUSED, Contest
from arena.contest.handing_in.deadlines import LATE, UNKNOWN, Deadlines
from arena.contest.handing_in.logs import clues_of
from arena.contest.handing_in.versions import (
    ACCEPTED,
    CHECKING,
    REFUSED,
    Version,
    all_versions,
    current_versions,
    last_accepted,
    versions_of,
)
from arena.contest.ladder.duels import duels_of
from arena.contest.ladder.matches import MatchReader
from arena.contest.ladder.progress import in_a_duel, on_the_ladder
from arena.contest.ladder.standings import FROZEN, Rating, Ratings, Standings
from arena.contest.listing import event_rows
from arena.contest.opening import change_of_rules
from arena.contest.pages.views import chart_of, line_of, rivals_of
from arena.contest.people.enrolment import REMARKS
from arena.contest.people.teams import Team, entered_teams, members_by_team

_MATCHES_SHOWN, _JOBS_SHOWN, _EVENTS_SHOWN, _DUELS_SHOWN = 12, 5, 30, 5
_FAILING_ONE_IN = 10  # matches forfeited


def organiser_dashboard(
    contest: Contest, standings: Standings, problems: list[str]
) -> dict[str, Any]:
    teams, versions, deadlines = entered_teams(contest), all_versions(contest), Deadlines(contest)
    active, fact = [team for team in teams if not team.withdrawn], contest.database.fact
    latest = [(team, versions[team.id][-1]) for team in active if versions[team.id]]
    return {
        "teams": teams,
        "people": members_by_team(contest),
        "current": {team.id: last_accepted(versions[team.id]) for team in teams},
        "rows": {row.team: row for row in standings.ranking},
        "matches": standings.matches,
        "absent": [team for team in active if not versions[team.id]],
        "failing": [(team, version) for team, version in latest if version.status == REFUSED],
        "forfeiting": _forfeiting(contest),
        "queue": [
            (team, each) for team in teams for each in versions[team.id] if each.status == CHECKING
        ],
        "undecided": [
            team
            for team in active
            if any(deadlines.lateness(team, each) == UNKNOWN for each in versions[team.id])
        ],
        "problems": [*filter(None, [*problems, change_of_rules(contest)]), *(fact(REMARKS) or ())],
        "paused": fact(PAUSED),
        "frozen": bool(fact(FROZEN)),
        "jobs": [job for job in jobs.all_jobs(contest) if job.kind != jobs.MARKS][:_JOBS_SHOWN],
        "events": event_rows(contest, _EVENTS_SHOWN),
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
        "latest": latest,
        "clues": clues_of(contest, latest.id) if latest else "",
        "latest_is_late": latest and deadlines.lateness(team, latest) == LATE,
        "numbers": {each.id: each.number for each in versions},
        "accepted": accepted[::-1],
        "previous": previous,
        "progress": previous and on_the_ladder(contest, ratings, accepted[-1], previous),
        "duels": [(each, in_a_duel(each.result)) for each in duels_of(contest, team, _DUELS_SHOWN)],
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
