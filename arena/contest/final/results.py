"""What a contest keeps of a final's runs, so that marks and pages can outlive their folders."""

from collections import Counter, defaultdict
from dataclasses import asdict
from pathlib import Path
from typing import Any

from arena.contest.final.finals import Final
from arena.contest.people.teams import Team
from arena.referee.record import Record
from arena.report.analysis.named_match import NamedMatch, named
from arena.report.analysis.summary import GameSummary, Summary
from arena.report.export_file import match_in
from arena.report.tables import exported
from arena.store.database import Database

SHOWN_PLACES = 10  # each has a deciding match kept
_MOST_TIES = 32  # of a knockout's last, likewise


def results_of(final: Final, summary: Summary, main: Path, baselines: Path) -> dict[str, Any]:
    ids = {each["name"]: each["team"] for each in final.plan["players"]}
    teams = {each["name"] for each in final.plan["players"] if not each["baseline"]}
    [game] = summary.games
    rows = [row for row in game.ranking if row.bot in teams]
    ranking = [
        asdict(row)
        | {"team": ids[row.bot], "bot": None, "matches": row.rated}
        | ({} if len(rows) > 1 else dict.fromkeys(("rank", "best_rank", "worst_rank"), 1))
        for row in rows
    ]
    with Database(main) as run:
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
        "baselines": _against_baselines(baselines, ids, teams) if len(ids) > len(teams) else [],
    }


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
    first, second = record.totals()
    return record.half_points(winner) or 0, not record.faults, -abs(first - second)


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


def _against_baselines(folder: Path, ids: dict[str, int], teams: set[str]) -> list[dict[str, Any]]:
    """A team's record, and its share of each deal, since a deal's two matches go together."""
    shares: defaultdict[tuple[str, str], Counter[int]] = defaultdict(Counter)
    records: defaultdict[tuple[str, str], list[int]] = defaultdict(lambda: [0] * 3)
    forfeits = Counter[tuple[str, str]]()
    with Database(folder) as run:
        names = run.names
        for record in run.records():
            for seat, bot in enumerate(record.players):
                if names[bot] in teams:
                    pair = names[bot], names[record.players[1 - seat]]
                    half_points = record.half_points(bot) or 0  # a forfeit by both earns nothing
                    shares[pair][(record.round - 1) // 2] += half_points
                    records[pair][2 - half_points] += 1
                    forfeits[pair] += seat in record.faults
    return [
        {
            "team": ids[team],
            "baseline": ids[baseline],
            "record": records[team, baseline],
            "forfeits": forfeits[team, baseline],
            "shares": [each / 4 for each in by_deal.values()],
        }
        for (team, baseline), by_deal in shares.items()
    ]
