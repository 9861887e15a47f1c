"""A contest's versions, finals and events as plain rows, for the organiser."""

from collections.abc import Sequence
from typing import Any

from arena.contest.contest import Contest
from arena.contest.final.finals import COUNTS, PUBLISHED, all_finals
from arena.contest.handing_in.deadlines import Deadlines
from arena.contest.handing_in.versions import versions_of
from arena.contest.people.teams import Team, all_teams

VERSION_COLUMNS = (
    *("id", "team", "version", "status", "detail", "submitted_at", "first_seen", "late"),
    *("counts", "sender", "digest", "files", "file", "language", "note", "comment", "restores"),
)


def version_rows(contest: Contest, teams: Sequence[Team]) -> list[dict[str, Any]]:
    """With those columns, and the `receipt` that its sender was given."""
    deadlines, rows = Deadlines(contest), []
    for team in teams:
        versions = versions_of(contest, team.id)
        numbers = {each.id: each.number for each in versions}
        counting = None if team.withdrawn else deadlines.counting(team, versions)
        for each in versions:
            values = (
                *(each.id, team.name, each.number, each.status, each.detail),
                *(contest.iso(each.time), contest.iso(each.seen_at)),
                *(deadlines.lateness(team, each), each == counting, each.sender),
                *((each.digest, each.entry.path) if each.entry else (None, None)),
                *(each.file, each.language, each.note, each.comment),
                *(numbers.get(each.restores or 0), each.receipt or each.digest),
            )
            rows.append(dict(zip((*VERSION_COLUMNS, "receipt"), values, strict=True)))
    return rows


def final_rows(contest: Contest) -> list[dict[str, Any]]:
    teams, fact = all_teams(contest), contest.database.fact
    return [
        final.plan
        | {
            "final": final.id,
            "started": contest.iso(final.started_at),
            "started_at": final.started_at,
            "folder": final.folder,
            "complete": final.results is not None,
            "counts": final.id == fact(COUNTS),
            "published": final.id == fact(PUBLISHED),
            "people": {person: teams[team].name for person, team in final.plan["people"].items()},
            "players": [
                {"team": teams[each["team"]].name}
                | {key: each[key] for key in ("baseline", "version", "digest")}
                for each in final.plan["players"]
            ],
        }
        for final in all_finals(contest)
    ]


def event_rows(contest: Contest, most: int) -> list[dict[str, Any]]:
    """The newest first."""
    rows = contest.database.rows(
        "SELECT at, who, name, what FROM events LEFT JOIN teams ON teams.id = team "
        "ORDER BY events.id DESC LIMIT ?",
        most,
    )
    return [
        {"time": contest.iso(at), "at": at, "who": who, "team": team, "what": what}
        for at, who, team, what in rows
    ]
