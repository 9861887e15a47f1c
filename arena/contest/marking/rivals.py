"""How a version has done against each rival and each baseline, and which losses tell most."""

from collections.abc import Sequence
from statistics import fmean, variance
from typing import NamedTuple

from arena.contest.contest import Contest
from arena.contest.final.finals import Final
from arena.contest.handing_in.versions import Version
from arena.contest.ladder.matches import LadderMatch
from arena.contest.ladder.standings import Ratings
from arena.report.analysis.tally import Results

_IMAGINED = (0.0, 0.0, 1.0, 1.0)  # so that a few lucky results are never a verdict
_Z = 1.96


class Evidence(NamedTuple):
    """Against one baseline. `shares` are independent: one for each deal."""

    results: Results = Results()
    shares: Sequence[float] = ()
    lead: float | None = None  # by score: its mean total less the baseline's

    @property
    def interval(self) -> tuple[float, float]:
        shares = [*self.shares, *_IMAGINED]
        middle, margin = fmean(shares), _Z * (variance(shares) / len(shares)) ** 0.5
        return max(middle - margin, 0), min(middle + margin, 1)

    @property
    def beats(self) -> str:
        low, high = self.interval
        return "yes" if low > 0.5 else "no" if high < 0.5 else "unclear"


def records_of_version(contest: Contest, version: int) -> dict[int, Results]:
    """By each rival team's id."""
    select = (
        "SELECT team, {} AS won, draws, {} AS lost FROM results JOIN versions ON id = {} "
        "WHERE period = ?1 AND {} = ?2"
    )
    as_lower = select.format("wins", "losses", "opponent", "version")
    as_higher = select.format("losses", "wins", "version", "opponent")
    rows = contest.database.tuples(
        f"SELECT team, sum(won), sum(draws), sum(lost) FROM ({as_lower} UNION ALL {as_higher}) "
        "GROUP BY team",
        *(contest.period, version),
    )
    return {team: Results(*results) for team, *results in rows}


def records_of_team(contest: Contest, team: int) -> dict[int, Results]:
    """Of all its versions together, by each rival team's id."""
    select = "SELECT rival, wins, draws, losses FROM team_results WHERE period = ? AND team = ?"
    rows = contest.database.tuples(select, contest.period, team)
    return {rival: Results(*results) for rival, *results in rows}


def ladder_evidence(contest: Contest, version: Version, baseline: Version) -> Evidence:
    row = contest.database.row(
        "SELECT wins, draws, losses FROM results WHERE period = ? AND version = ? AND opponent = ?",
        *(contest.period, *sorted((version.id, baseline.id))),
    )
    wins, draws, losses = (row or (0, 0, 0))[:: 1 if version.id < baseline.id else -1]
    return Evidence(Results(wins, draws, losses), [1.0] * wins + [0.5] * draws + [0.0] * losses)


def final_evidence(final: Final, team: int, baseline: int) -> Evidence:
    for row in final.results["baselines"] if final.results else []:
        if (row["team"], row["baseline"]) == (team, baseline):
            return Evidence(Results(*row["record"]), row["shares"], row.get("lead"))
    return Evidence()


def telling_losses(
    matches: Sequence[LadderMatch], version: int, ratings: Ratings, most: int
) -> list[tuple[LadderMatch, str]]:
    """With why each was chosen: a forfeit of each kind, upsets, the heaviest and the closest."""
    chosen: dict[int, tuple[LadderMatch, str]] = {}
    played_out, kinds = [], set()
    for match in (each for each in matches if version in each.versions):
        seat, record = match.versions.index(version), match.record
        if (fault := record.faults.get(seat)) and fault.reason not in kinds:
            kinds.add(fault.reason)
            chosen[record.match] = match, f"a forfeit: {fault.reason}"
        elif not fault and record.outcome == 1 - seat:
            first, second = record.totals()
            played_out.append(
                (match, ratings.of(match.versions[1 - seat]).elo, abs(first - second))
            )
    upsets = sorted(played_out, key=lambda loss: (loss[1], -loss[2]))
    by_margin = sorted(played_out, key=lambda loss: loss[2])
    for losses, why in (
        (upsets[:1], "a loss to the weakest rival that beat it"),
        (by_margin[-1:], "its heaviest loss"),
        (by_margin[:1], "its closest loss"),
        (upsets[1:most], "another loss to a weak rival"),
    ):
        for match, *_ in losses:
            chosen.setdefault(match.record.match, (match, why))
    return list(chosen.values())[:most]
