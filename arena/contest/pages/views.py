"""What each public page shows. Nothing here reads a name, a log, an error or a bot's code."""

import time
from collections.abc import Sequence
from itertools import accumulate, pairwise
from types import SimpleNamespace
from typing import Any, NamedTuple

from arena.contest.contest import Contest
from arena.contest.final.finals import Final
from arena.contest.handing_in.versions import ACCEPTED, Version, last_accepted, versions_of
from arena.contest.ladder.matches import LadderMatch
from arena.contest.ladder.standings import Rating, Ratings, Standings
from arena.contest.marking.rivals import records_of_team, records_of_version
from arena.contest.people.teams import Team, all_teams, fold
from arena.referee.record import DRAW, VOID
from arena.report.analysis.judge import Judge
from arena.report.analysis.named_match import NamedMatch
from arena.report.analysis.tally import Results
from arena.report.html.frames import key_of, quick_replay_of, replay_of
from arena.report.html.rendering import Scale

_NARROWEST = 1.5  # of a step, so that a version that stood for a minute still shows
_LABEL_GAP = 7
View = dict[str, Any]
_MOST_JUDGING = 3_000_000  # for a whole site, about 15 seconds' work


class Tenure(NamedTuple):
    """One version, for as long as it stood."""

    number: int
    left: float
    width: float
    top: float
    middle: float
    bottom: float
    provisional: bool


class Chart(NamedTuple):
    steps: list[Tenure]
    ticks: list[tuple[float, float]]  # an Elo, and its place
    baselines: list[tuple[str, float]]  # one that would cover another has no name
    began: float


def rating_chart(
    versions: Sequence[tuple[Version, Rating]], baselines: Sequence[tuple[str, float]], now: float
) -> Chart | None:
    """Every version is on today's fit, so a rise is a better bot and not a drifting scale."""
    played = [(version, rating) for version, rating in versions if rating.matches]
    if not played:
        return None
    settled = [rating for _, rating in played if not rating.is_provisional]
    values = [end for rating in settled for end in (rating.low, rating.high)]
    values += [rating.elo for _, rating in played] + [elo for _, elo in baselines]
    scale = Scale.around(values, 0.1, 50)

    def height(elo: float) -> float:
        return round(100 - scale.place(elo), 1)

    starts = list(accumulate((min(version.time, now) for version, _ in played), max))
    spans = [later - earlier for earlier, later in pairwise([*starts, now + 1])]
    widths = [max(100 * span / sum(spans), _NARROWEST) for span in spans]
    widths = [100 * width / sum(widths) for width in widths]
    steps = [
        Tenure(
            number=version.number,
            left=round(right - width, 2),
            width=round(width, 2),
            top=height(rating.high),
            middle=height(rating.elo),
            bottom=height(rating.low),
            provisional=rating.is_provisional,
        )
        for (version, rating), width, right in zip(played, widths, accumulate(widths), strict=True)
    ]
    lines, last = [], -100.0
    for name, elo in sorted(baselines, key=lambda baseline: -baseline[1]):
        has_room = height(elo) - last >= _LABEL_GAP
        lines.append((name * has_room, height(elo)))
        last = height(elo) if has_room else last
    return Chart(steps, [(tick, height(tick)) for tick in scale.ticks(7)], lines, starts[0])


class MatchLine(NamedTuple):
    """A match in a list, from one team's side."""

    match: LadderMatch
    version: int
    rival: Team
    rival_version: int
    outcome: str
    score: str
    forfeit: str  # the team's own, as far as the reader may see it
    why: str = ""  # it is in the list


def standings_view(contest: Contest, standings: Standings) -> View:
    teams = {team.name: team for team in all_teams(contest).values() if team.is_active}
    rows = [(row, teams[row.team]) for row in standings.ranking if row.team in teams]
    # A version that has barely played would squeeze everyone else together.
    known = [row for row, _ in rows if not row.provisional] or standings.ranking
    ends = [end for row in known for end in (row.elo_low, row.elo_high)]
    scale = Scale.around(ends + [row.elo for row, _ in rows], 0.03, 10)
    return {"standings": standings, "rows": rows, "scale": scale}


def team_view(contest: Contest, team: Team, standings: Standings) -> View:
    """While the standings are frozen, it has nothing but the team's place in them."""
    view = {"team": team, "standings": standings, "row": standings.row_of(team)}
    if standings.frozen_at:
        return view | {"versions": [], "chart": None, "rivals": []}
    ratings = Ratings(contest, team.id)
    accepted = [each for each in versions_of(contest, team.id) if each.status == ACCEPTED]
    versions = [(each, ratings.of(each.id)) for each in accepted]
    baselines = [(row.team, row.elo) for row in standings.ranking if row.baseline and row.matches]
    return view | {
        "versions": versions[::-1],
        "chart": rating_chart(versions, [] if team.baseline else baselines, time.time()),
        "rivals": rivals_of(contest, last_accepted(accepted), standings),
    }


def rivals_of(
    contest: Contest, current: Version | None, standings: Standings
) -> list[tuple[Team, Results, Results]]:
    """Each rival, with this version's record and its whole team's. Baselines come first."""
    if current is None:
        return []
    teams, places = all_teams(contest), {row.team: at for at, row in enumerate(standings.ranking)}
    latest, ever = records_of_version(contest, current.id), records_of_team(contest, current.team)
    return sorted(
        ((teams[rival], latest.get(rival, Results()), record) for rival, record in ever.items()),
        key=lambda row: (
            not row[0].baseline,
            places.get(row[0].name, len(places)),
            fold(row[0].name),
        ),
    )


def line_of(match: LadderMatch, team: Team, why: str = "") -> MatchLine:
    seat, record = match.seat_of(team.id), match.record
    outcome = {DRAW: "Drew", VOID: "Void", seat: "Won"}.get(record.outcome, "Lost")
    totals, fault = record.totals(), record.faults.get(seat)
    return MatchLine(
        match,
        match.numbers[seat],
        match.teams[1 - seat],
        match.numbers[1 - seat],
        outcome,
        "by forfeit" if record.faults else f"{totals[seat]:g}–{totals[1 - seat]:g}",
        ": ".join(filter(None, fault[:2])) if fault else "",
        why,
    )


def match_view(match: NamedMatch, judge: Judge | None = None) -> View:
    """A judge that is shared, and has done its share, marks no more mistakes."""
    is_spent = judge and judge.work > _MOST_JUDGING
    replay = quick_replay_of(match, []) if is_spent else replay_of(match, judge)
    return {"names": match.names, "data": {"replay": replay, "key": key_of(match.game)}}


def rules_view(contest: Contest) -> View:
    return {"key": key_of(contest.settings.game)}


def final_view(contest: Contest, final: Final) -> View:
    assert final.results
    teams, ranking = all_teams(contest), final.results["ranking"]
    versions = {player["team"]: player["version"] for player in final.plan["players"]}
    rows = [SimpleNamespace(**row, version=versions[row["team"]]) for row in ranking]
    ends = [end for row in rows for end in (row.elo_low, row.elo_high)]
    return {
        "final": final,
        "teams": teams,
        "rows": [(row, teams[row.team]) for row in rows],
        "bracket": final.results["bracket"],
        "scale": Scale.around(ends, 0.03, 10),
    }
