"""How a version has done against each rival and each baseline, and which losses tell most."""

from collections.abc import Sequence
from statistics import fmean, variance
from typing import Any, NamedTuple

from arena.contest.contest import Contest
from arena.contest.final.finals import Final
from arena.contest.handing_in.versions import Version
from arena.contest.ladder.matches import LadderMatch
from arena.contest.ladder.standings import Ratings
from arena.report.analysis.pairs import Results

_IMAGINED = (0.0, 0.0, 1.0, 1.0)  # so that a few lucky results are never a verdict
_Z, _Z_AGAIN = 1.96, 2.576  # a second look is stricter, or it would be a second chance


class Evidence(NamedTuple):
    """Against one baseline. `shares` are independent: one for each deal."""

    results: Results = Results()
    shares: Sequence[float] = ()
    lead: float | None = None  # by score: its mean total less the baseline's
    margin: float | None = None  # of that lead, where it gives the verdict in place of the shares
    is_second_look: bool = False

    @property
    def interval(self) -> tuple[float, float]:
        shares = [*self.shares, *_IMAGINED]
        z = _Z_AGAIN if self.is_second_look else _Z
        middle, margin = fmean(shares), z * (variance(shares) / len(shares)) ** 0.5
        return max(middle - margin, 0), min(middle + margin, 1)

    @property
    def beats(self) -> str:
        if self.lead is not None and self.margin is not None:
            return "unclear" if abs(self.lead) <= self.margin else "yes" if self.lead > 0 else "no"
        low, high = self.interval
        return "yes" if low > 0.5 else "no" if high < 0.5 else "unclear"

    def conclusion(self, subject: str) -> str:
        """It follows the record, and ends that sentence."""
        lead = "" if self.lead is None else f", with a mean lead of {self.lead:+g}"
        if self.lead is not None and self.margin is not None:
            lead = f". Over all their matches, its score less that one's is {self.lead:+g}"
        verdicts = {"yes": f"{subject} is the stronger", "no": f"{subject} is the weaker"}
        return f"{lead}. {verdicts.get(self.beats, 'That does not show which is the stronger')}."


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


def ladder_evidence(
    contest: Contest, version: Version, baseline: Version, ratings: Ratings
) -> Evidence:
    row = contest.database.row(
        "SELECT wins, draws, losses, evidence FROM results "
        "WHERE period = ? AND version = ? AND opponent = ?",
        *(contest.period, *sorted((version.id, baseline.id))),
    )
    *record, evidence = row or (0, 0, 0, 0)
    wins, draws, losses = record[:: 1 if version.id < baseline.id else -1]
    points = [1.0] * wins + [0.5] * draws + [0.0] * losses
    # A match is one sample, however many seats the two took, and a repeat is none.
    shares = [points[(2 * at + 1) * len(points) // (2 * evidence)] for at in range(evidence)]
    if not ratings.by_score:
        return Evidence(Results(wins, draws, losses), shares)
    own, theirs = ratings.of(version.id), ratings.of(baseline.id)
    if own.score is None or theirs.score is None:
        return Evidence(Results(wins, draws, losses))
    # The margins add up, since one's luck may be the other's loss.
    lead, margin = round(own.score - theirs.score, 4) + 0.0, own.margin + theirs.margin
    return Evidence(Results(wins, draws, losses), shares, lead, margin)


def final_evidence(final: Final, team: int, baseline: int) -> Evidence:
    for row in final.results["baselines"] if final.results else []:
        if (row["team"], row["baseline"]) == (team, baseline):
            return evidence_in(row)
    return Evidence()


def evidence_in(row: dict[str, Any]) -> Evidence:
    """A row of a final's results against the baselines."""
    return Evidence(
        Results(*row["record"]), row["shares"], row.get("lead"), None, row.get("further", False)
    )


def telling_losses(
    matches: Sequence[LadderMatch], version: int, ratings: Ratings, most: int
) -> list[tuple[LadderMatch, str]]:
    """With why each was chosen: a forfeit of each kind, upsets, the heaviest and the closest."""
    chosen: dict[int, tuple[LadderMatch, str]] = {}
    played_out, kinds = [], set()
    for match in (each for each in matches if version in each.versions):
        record, totals = match.record, match.totals()
        faults = [each for seat, each in record.faults.items() if match.versions[seat] == version]
        above = [each for each, total in totals.items() if total > totals[version]]
        if faults and (reason := faults[0].reason) not in kinds:
            kinds.add(reason)
            chosen[record.match] = match, f"a forfeit: {reason}"
        elif above and not record.faults:
            margin = max(totals.values()) - totals[version]
            played_out.append((match, min(map(ratings.strength_of, above)), margin))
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
