"""What the organiser sees of the contest, and a team of itself. Both hold private things."""

from sqlite3 import Row
from typing import Any

from arena.contest import jobs
from arena.contest.contest import PAUSED, Contest
from arena.contest.final.finals import published_final
from arena.contest.handing_in.checking import waiting_versions
from arena.contest.handing_in.deadlines import LATE, Deadlines
from arena.contest.handing_in.logs import clues_of
from arena.contest.handing_in.versions import (
    ACCEPTED,
    Version,
    last_accepted,
    versions_of,
)
from arena.contest.ladder.duels import MOST_OPEN, duels_of
from arena.contest.ladder.matches import MatchReader
from arena.contest.ladder.progress import in_a_duel, on_the_ladder
from arena.contest.ladder.standings import Ratings, Standings
from arena.contest.listing import event_rows
from arena.contest.opening import change_of_rules
from arena.contest.pages.views import chart_of, line_of, rivals_of
from arena.contest.people.enrolment import REMARKS
from arena.contest.people.teams import Team, entered_teams, members, members_by_team
from arena.contest.settings import FILE

_MATCHES_SHOWN, _JOBS_SHOWN, _EVENTS_SHOWN, _DUELS_SHOWN = 12, 5, 100, 5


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


def forfeits_of(contest: Contest, version: Version) -> list[Row]:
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
        "forfeits": forfeits_of(contest, current) if current else [],
        "rivals": rivals_of(contest, current, standings),
    }


def people_to_choose(contest: Contest) -> list[tuple[str, str]]:
    """For a menu: what finds each, and what to show. With no roster, they are the teams."""
    if not contest.settings.roster:
        return [(team.name, team.name) for team in entered_teams(contest)]
    people = sorted((person.name, person.id) for person, _ in members(contest))
    return [(own_id, f"{name} ({own_id})") for name, own_id in people]
