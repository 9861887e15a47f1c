"""What each public page shows. Nothing here reads a name, a log, an error or a bot's code."""

import time
from collections.abc import Sequence
from itertools import accumulate, pairwise
from types import SimpleNamespace
from typing import Any, NamedTuple

from arena.contest.contest import Contest
from arena.contest.final.finals import Final, published_final
from arena.contest.handing_in.versions import ACCEPTED, Version, last_accepted, versions_of
from arena.contest.ladder.matches import LadderMatch
from arena.contest.ladder.standings import COMPARISONS, Rating, Ratings, Standings
from arena.contest.marking.rivals import records_of_team, records_of_version
from arena.contest.people.teams import Team, all_teams, fold
from arena.games.registry import load_game
from arena.referee.record import VOID
from arena.report.analysis.judge import Judge
from arena.report.analysis.named_match import NamedMatch
from arena.report.analysis.pairs import Results
from arena.report.columns import COLUMNS, SCORE_INTERVAL, Column
from arena.report.html.frames import key_of, replay_of, unjudged_replay_of
from arena.report.html.pictures import last_picture, lesson_for
from arena.report.html.rendering import Scale, score_scale
from arena.report.sentences import match_result

_NARROWEST = 1.5  # of a step, so that a version that stood for a minute still shows
_LABEL_GAP = 7
_PLACES = ("Won", "2nd", "3rd", "4th", "5th", "6th", "7th")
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
    ticks: list[tuple[float, float]]  # a figure, and its place
    baselines: list[tuple[str, float]]  # one that would cover another has no name
    began: float


class Measure(NamedTuple):
    """The figure that a ranking's bars and a team's graph draw."""

    key: str
    interval: Column

    def of(self, row: Any) -> tuple[float, float, float]:
        """Between the ends of its interval."""
        low, middle, high = (getattr(row, self.key + end) for end in ("_low", "", "_high"))
        return low, middle, high

    def is_known(self, row: Any) -> bool:
        return bool(row.matches) and getattr(row, self.key) is not None


def measure_for(by_score: bool) -> Measure:
    return Measure("score", SCORE_INTERVAL) if by_score else Measure("elo", COLUMNS["interval"])


def rating_chart(
    versions: Sequence[tuple[Version, Rating]],
    baselines: Sequence[tuple[str, float]],
    now: float,
    measure: Measure,
) -> Chart | None:
    """Every version's Elo is on today's fit, so a rise is a better bot and not a drifting scale."""
    played = [(version, rating) for version, rating in versions if measure.is_known(rating)]
    if not played:
        return None
    settled = [rating for _, rating in played if not rating.is_provisional]
    values = [end for rating in settled for end in measure.of(rating)]
    values += [measure.of(rating)[1] for _, rating in played] + [each for _, each in baselines]
    least = 50 if measure.key == "elo" else 0 if len(set(values)) > 1 else 1
    scale = Scale.around(values, 0.1, least)

    def height(figure: float) -> float:
        return round(100 - scale.place(figure), 1)

    starts = list(accumulate((min(version.time, now) for version, _ in played), max))
    spans = [later - earlier for earlier, later in pairwise([*starts, now + 1])]
    widths = [max(100 * span / sum(spans), _NARROWEST) for span in spans]
    widths = [100 * width / sum(widths) for width in widths]
    steps = [
        Tenure(
            version.number,
            round(right - width, 2),
            round(width, 2),
            height(measure.of(rating)[2]),
            height(measure.of(rating)[1]),
            height(measure.of(rating)[0]),
            rating.is_provisional,
        )
        for (version, rating), width, right in zip(played, widths, accumulate(widths), strict=True)
    ]
    lines, last = [], -100.0
    for name, figure in sorted(baselines, key=lambda baseline: -baseline[1]):
        has_room = height(figure) - last >= _LABEL_GAP
        lines.append((name * has_room, height(figure)))
        last = height(figure) if has_room else last
    return Chart(steps, [(tick, height(tick)) for tick in scale.ticks(7)], lines, starts[0])


class MatchLine(NamedTuple):
    """A match in a list, from one team's side."""

    match: LadderMatch
    version: int
    rivals: list[tuple[Team, int]]  # each with its version's number
    outcome: str
    score: str
    forfeit: str  # the team's own, as far as the reader may see it
    why: str = ""  # it is in the list


def standings_view(contest: Contest, standings: Standings) -> View:
    teams = {team.name: team for team in all_teams(contest).values() if team.is_active}
    rows = [(row, teams[row.team]) for row in standings.ranking if row.team in teams]
    # A version that has barely played would squeeze everyone else together.
    known = [row for row, _ in rows if not row.provisional] or standings.ranking
    if standings.by_score:
        shown: list[Any] = [row for row, _ in rows]
        scale = score_scale(shown)
    else:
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
    return view | {
        "versions": versions[::-1],
        "chart": chart_of(team, versions, standings),
        "rivals": rivals_of(contest, last_accepted(accepted), standings),
    }


def chart_of(
    team: Team, versions: Sequence[tuple[Version, Rating]], standings: Standings
) -> Chart | None:
    measure = measure_for(standings.by_score)
    shown = [row for row in standings.ranking if row.baseline and measure.is_known(row)]
    baselines = [(row.team, measure.of(row)[1]) for row in shown if not team.baseline]
    # To the minute, so that a page that is kept up to date does not differ each time.
    return rating_chart(versions, baselines, (time.time() // 60 + 1) * 60, measure)


def front_view(contest: Contest, recent: LadderMatch | None) -> View:
    final = published_final(contest)
    view: View = {"recent": recent, "picture": recent and last_picture(recent.named), "final": None}
    if recent:
        view["recent_result"] = " ".join(match_result(recent.record, recent.named.labels))
    if final:
        shown = final_view(contest, final)
        view |= {
            "final": final,
            "teams": shown["teams"],
            "final_rows": shown["rows"],
            "final_scale": shown["scale"],
        }
    return view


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
    seat, record, rivals, totals = (
        match.seat_of(team.id),
        match.record,
        match.seated(),
        match.totals(),
    )
    version, fault = match.versions[seat], record.faults.get(seat)
    del rivals[version]
    own, theirs = totals.pop(version), list(totals.values())
    if record.faults:
        others = [place for place, each in enumerate(match.versions) if each != version]
        results = {record.compare(seat, place) for place in others}
        outcome = "Lost" if 1 in results else "Void" if results == {VOID} else "Won"
        if outcome == "Won" and totals.keys() - {match.versions[each] for each in record.faults}:
            outcome = "Ended"  # it beat whoever forfeited, and was not compared with the rest
        score = "by forfeit"
    else:
        above = sum(total > own for total in theirs)
        outcome = (
            "Drew" if own == max(theirs) else "Lost" if above == len(theirs) else _PLACES[above]
        )
        *others_totals, last = (f"{total:g}" for total in theirs)
        if others_totals:
            score = f"with {own:g}, against {', '.join(others_totals)} and {last}"
        else:
            score = f"{own:g}{'–' if min(own, *theirs) >= 0 else ' vs '}{last}"
    why_forfeit = ": ".join(filter(None, fault[:2])) if fault else ""
    return MatchLine(
        match, match.numbers[seat], [*rivals.values()], outcome, score, why_forfeit, why
    )


def match_view(match: NamedMatch, judge: Judge | None = None, own_seat: int | None = None) -> View:
    """A judge that is shared, and has done its share, marks no more mistakes."""
    judge = judge or Judge()
    is_spent = judge.work > _MOST_JUDGING
    replay = unjudged_replay_of(match) if is_spent else replay_of(match, judge.review)
    replay["start"] = {"side": own_seat}
    data = {"replays": [replay], "keys": {match.game: key_of(match.game)}}
    return {"names": match.names, "replay": replay, "data": data}


def rules_view(contest: Contest) -> View:
    return {"key": key_of(game := contest.settings.game), "lesson": lesson_for(load_game(game))}


def final_view(contest: Contest, final: Final) -> View:
    assert final.results
    teams, ranking = all_teams(contest), final.results["ranking"]
    versions = {player["team"]: player["version"] for player in final.plan["players"]}
    rows: list[Any] = [SimpleNamespace(**row, version=versions[row["team"]]) for row in ranking]
    ends = [end for row in rows for end in (row.elo_low, row.elo_high)]
    return {
        "final": final,
        "about_seats": COMPARISONS.format(final.seats) * (final.seats > 2),
        "teams": teams,
        "rows": [(row, teams[row.team]) for row in rows],
        "bracket": final.results["bracket"],
        "scale": score_scale(rows) if final.by == "score" else Scale.around(ends, 0.03, 10),
    }
