"""What a contest keeps of a final's runs, so that marks and pages can outlive their folders."""

from collections import Counter, defaultdict
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from statistics import fmean
from typing import Any

from arena.contest.final.finals import Final
from arena.contest.people.teams import Team
from arena.ratings.repeats import fingerprint
from arena.referee.record import DRAW, VOID, Record
from arena.report.analysis.named_match import NamedMatch, named
from arena.report.analysis.ranking import Standing
from arena.report.analysis.summary import GameSummary, Summary
from arena.report.export_file import match_in
from arena.report.tables import exported
from arena.store.database import Database
from arena.store.settings import SCORE, TRUESKILL

SHOWN_PLACES = 10  # each has a deciding match kept
_MOST_TIES = 32  # of a knockout's last, likewise


def results_of(final: Final, summary: Summary, main: Path, baselines: list[Path]) -> dict[str, Any]:
    ids = {each["name"]: each["team"] for each in final.plan["players"]}
    teams = {each["name"] for each in final.plan["players"] if not each["baseline"]}
    [game] = summary.games
    rows = [row for row in _with_shared_places(game, final.by) if row.bot in teams]
    ranking = [
        asdict(row)
        | {"team": ids[row.bot], "bot": None, "matches": row.wins + row.draws + row.losses}
        | ({} if len(rows) > 1 else dict.fromkeys(("rank", "best_rank", "worst_rank"), 1))
        for row in rows
    ]
    with Database(main) as run:
        if run.settings.seats > 2:  # where a match is several comparisons
            played = Counter(run.names[bot] for each in run.records() for bot in {*each.players})
            for row, standing in zip(ranking, rows, strict=True):
                row["matches"] = played[standing.bot]
        bracket, deciding = _bracket(run, game, ids)
        if not bracket:
            deciding = _deciding_matches(run, [row.bot for row in rows[: SHOWN_PLACES + 1]])
            for row, standing in zip(ranking, rows, strict=True):
                row["match"] = deciding.get(standing.bot, _NO_MATCH).match or None
        replays = {
            str(record.match): _public(named(run, record), ids) for record in deciding.values()
        }
    return {
        "matches": summary.matches,
        "sandbox": summary.sandbox,
        "ranking": ranking,
        "bracket": bracket,
        "replays": replays,
        "baselines": against_baselines(final, baselines),
    }


def _with_shared_places(game: GameSummary, by: str) -> list[Standing]:
    """A run by TrueSkill numbers level bots one by one, but a name must not decide a mark."""
    if by != TRUESKILL:
        return game.ranking
    won = Counter(tie.winner for stage in game.bracket or () for tie in stage.ties)
    places: dict[object, int] = {}
    rows = []
    for row in game.ranking:
        place = places.setdefault((won[row.bot], row.rated > 0, row.mu, row.share), row.rank)
        rows.append(replace(row, rank=place, best_rank=min(row.best_rank, place)))
    return rows


def kept_match(final: Final, number: int, teams: dict[int, Team]) -> NamedMatch | None:
    row = final.results and final.results["replays"].get(str(number))
    if not row:
        return None
    match = match_in(row)
    return match._replace(names=[teams[int(each)].name for each in match.names])


_NO_MATCH = Record(0, 0, 0, "", (0, 0), [], {})


def _public(match: NamedMatch, ids: dict[str, int]) -> dict[str, Any]:
    row = exported(match._replace(names=[str(ids[name]) for name in match.names]))
    return row | {"faults": [fault | {"detail": ""} for fault in row["faults"]]}


def _merit(record: Record, winner: int) -> tuple[int, bool, float]:
    """A match that this bot won, that was played out, and that was close."""
    place, totals = record.players.index(winner), record.totals()
    lead = totals[place] - max(totals[:place] + totals[place + 1 :])
    return sum(_half_points(record, place)), not record.faults, -abs(lead)


def _half_points(record: Record, place: int) -> list[int]:
    """Against each other seat that it can be compared with. A forfeit by both earns nothing."""
    outcomes = [record.compare(place, at) for at in range(len(record.players)) if at != place]
    is_at_fault = place in record.faults
    return [{0: 2, DRAW: 1}.get(each, 0) for each in outcomes if each != VOID or is_at_fault]


def _deciding_matches(run: Database, order: list[str]) -> dict[str, Record]:
    """For each of these, its best match against the next in rank, or failing that, anyone."""
    places = [run.names.index(name) for name in order]
    below = dict(zip(places[:SHOWN_PLACES], [*places[1:], None], strict=False))
    best: dict[int, tuple[object, Record]] = {}
    for record in run.records():
        for bot in record.players:
            if bot in below:
                merit = below[bot] in record.players, *_merit(record, bot)
                if bot not in best or merit > best[bot][0]:  # type: ignore[operator]
                    best[bot] = merit, record
    return {run.names[bot]: record for bot, (_, record) in best.items()}


def _bracket(
    run: Database, game: GameSummary, ids: dict[str, int]
) -> tuple[list[dict[str, Any]], dict[str, Record]]:
    stages, deciding = [], dict[str, Record]()
    for stage in reversed(game.bracket or []):
        ties = []
        for tie in stage.ties:
            assert tie.winner, "the run is complete"
            record = _NO_MATCH
            if tie.matches and len(deciding) < _MOST_TIES:
                winner = run.names.index(tie.winner)
                record = max(map(run.record, tie.matches), key=lambda each: _merit(each, winner))
                deciding[f"{stage.stage} {tie.winner}"] = record
            ties.append(
                {
                    "teams": [ids[name] for name in tie.bots],
                    "points": tie.points,
                    "winner": ids[tie.winner],
                    "decided_by": tie.decided_by,
                    "match": record.match or None,
                }
            )
        stages.append({"stage": stage.stage, "ties": ties})
    return stages[::-1], deciding


@dataclass
class _Deal:
    """A team's two matches against one baseline on one deal, which go together."""

    half_points: list[int] = field(default_factory=list)
    leads: list[float | None] = field(default_factory=list)  # in total; None for its own forfeit
    forfeits: int = 0
    course: list[object] = field(default_factory=list)  # the same if it is the same again

    def add(self, record: Record, place: int, start: str) -> None:
        self.half_points += _half_points(record, place)
        self.forfeits += place in record.faults
        self.course.append((start, fingerprint(record)))
        totals = record.totals()
        if place in record.faults:
            self.leads.append(None)
        elif not record.faults:
            self.leads.append(totals[place] - fmean(totals[:place] + totals[place + 1 :]))


def against_baselines(final: Final, folders: list[Path]) -> list[dict[str, Any]]:
    """A team's record, and its share of each deal. The baseline has every other seat.

    The first run is of all the teams, and any others of those that it left unclear.
    """
    ids = {each["name"]: each["team"] for each in final.plan["players"]}
    teams = {each["name"] for each in final.plan["players"] if not each["baseline"]}
    deals: defaultdict[tuple[str, str], defaultdict[tuple[int, int], _Deal]]
    deals = defaultdict(lambda: defaultdict(_Deal))
    for number, folder in enumerate(folders):
        with Database(folder) as run:
            names, has_one_start = run.names, run.settings.has_one_start(0)
            for record in run.records():
                for place, bot in enumerate(record.players):
                    if names[bot] in teams:
                        pair = names[bot], names[record.players[place - 1]]
                        start = "" if has_one_start else record.deal
                        deals[pair][number, (record.round - 1) // 2].add(record, place, start)
    leads = (lead for own in deals.values() for deal in own.values() for lead in deal.leads)
    # So that a forfeit is never better than playing on.
    worst = -max((abs(lead) for lead in leads if lead), default=1)
    return [
        {"team": ids[team], "baseline": ids[baseline], "further": any(run for run, _ in own)}
        | _evidence(list(own.values()), worst if final.by == SCORE else None)
        for (team, baseline), own in deals.items()
    ]


def _evidence(deals: list[_Deal], forfeit_lead: float | None) -> dict[str, Any]:
    """By score, a deal's share runs from 0 to 1 as its lead does between the widest either way."""
    taken = Counter(each for deal in deals for each in deal.half_points)
    row: dict[str, Any] = {
        "record": [taken[2], taken[1], taken[0]],
        "forfeits": sum(deal.forfeits for deal in deals),
    }
    if forfeit_lead is None:
        shares = [fmean(deal.half_points) / 2 for deal in deals]
    else:
        deals = [deal for deal in deals if deal.leads]
        leads = [
            round(fmean(forfeit_lead if each is None else each for each in deal.leads), 9)
            for deal in deals
        ]
        widest = max(map(abs, leads), default=0) or 1
        shares = [(1 + lead / widest) / 2 for lead in leads]
        row["lead"] = round(fmean(leads), 4) + 0.0 if leads else None
    # Repeats keep their part in the record, which weighs only what its distinct deals do.
    if (distinct := len({frozenset(deal.course) for deal in deals})) < len(shares):
        shares.sort()
        shares = [shares[(2 * at + 1) * len(shares) // (2 * distinct)] for at in range(distinct)]
    return row | {"shares": shares}
