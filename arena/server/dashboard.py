"""A team's own view of itself, which the organiser can see too."""

from typing import Any

from arena.contest.handing_in.deadlines import Deadlines
from arena.contest.handing_in.logs import check_of
from arena.contest.handing_in.versions import last_accepted, versions_of
from arena.contest.ladder.ratings import Ratings
from arena.contest.pages.views import line_of, rivals_of
from arena.contest.people.teams import Team, members_by_team
from arena.server.visit import Visit

_MATCHES_SHOWN = 12


def dashboard_view(visit: Visit, team: Team) -> dict[str, Any]:
    contest, standings = visit.contest, visit.standings()
    versions, deadlines, ratings = (
        versions_of(contest, team.id),
        Deadlines(contest),
        Ratings(contest, team.id),
    )
    latest, current = next(reversed(versions), None), last_accepted(versions)
    forfeits = contest.database.rows(
        "SELECT reason, count(*) AS times, max(match) AS match, detail FROM faults "
        "WHERE version = ? GROUP BY reason ORDER BY times DESC",
        current.id if current else 0,
    )
    return {
        "team": team,
        "people": members_by_team(contest)[team.id],
        "standings": standings,
        "row": standings.row_of(team),
        "latest": latest,
        "check": check_of(contest, latest.id) if latest else "",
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
        "lines": [line_of(match, team) for match in visit.matches(team, _MATCHES_SHOWN)],
        "forfeits": forfeits,
        "rivals": rivals_of(contest, current, standings),
    }
