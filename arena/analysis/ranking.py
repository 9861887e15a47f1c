"""Rankings: TrueSkill gives the order, and Elo says how far to trust it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from math import sqrt
from statistics import fmean
from typing import NamedTuple

import numpy as np

from arena.analysis.pairs import Results
from arena.analysis.skills import Skills
from arena.analysis.tally import GameTally
from arena.entries.entry import Entry
from arena.ratings.elo import CONFIDENCE, Strengths, estimate, steadied
from arena.ratings.graph import Ints
from arena.store.settings import ADAPTIVE, SWISS

ORDERS = ("trueskill", "points")
OVERALL_METHOD = (
    "Among the bots that played every game, each game counts equally: a bot's overall rating and "
    "Elo are the means of its figures in each game, measured from the average of those bots."
)


@dataclass(frozen=True)
class Standing:
    """One row of a ranking. The last three fields compare it with the row below."""

    rank: int
    bot: str
    house: bool
    mu: float
    sigma: float
    elo: float
    elo_low: float
    elo_high: float
    best_rank: int
    worst_rank: int
    points: float
    share: float
    wins: int
    draws: int
    losses: int
    forfeits: int
    rated: int  # its matches, less those where both bots were at fault
    chance_above_next: float | None
    clear_of_next: bool | None
    rounds_to_settle: int | None


class Contender(NamedTuple):
    entry: Entry
    mu: float
    sigma: float
    results: Results
    forfeits: int
    rated: int


class Rated(NamedTuple):
    """Bots and their strengths, in the same order, not yet ranked."""

    contenders: list[Contender]
    strengths: Strengths
    rounds: int


def rate_game(
    tally: GameTally, skills: Skills, entries: Sequence[Entry], pairs: Ints, seed: int, pairing: str
) -> Rated:
    """`pairs` are those that Elo links, whether or not they have met yet."""
    contenders = []
    for place, bot in enumerate(tally.entrants):
        own = tally.bot(place)
        mu, sigma, rated = (
            skills.means[place],
            skills.sigmas[place],
            own.results.matches - own.void_matches,
        )
        contenders.append(Contender(entries[bot], mu, sigma, own.results, own.forfeits, rated))
    rows = tally.pairs.rows_for(*pairs.T)
    won, lost = tally.half_points[rows].transpose(2, 1, 0) / 2 / tally.times_each_deal
    by_results = pairing in (ADAPTIVE, SWISS)
    strengths = estimate(len(contenders), pairs, won, lost, seed, paired_by_results=by_results)
    return Rated(contenders, strengths, tally.telling_rounds)


def rate_overall(games: Sequence[Rated]) -> Rated | None:
    """See OVERALL_METHOD. None unless several games share at least two bots."""
    places = [{bot.entry: place for place, bot in enumerate(game.contenders)} for game in games]
    common = (
        [entry for entry in places[0] if all(entry in place for place in places)] if games else []
    )
    if len(games) < 2 or len(common) < 2:
        return None
    chosen = [[place[entry] for entry in common] for place in places]
    samples = min(len(game.strengths.resampled) for game in games)
    parts = list(zip(games, chosen, strict=True))
    elo = np.mean([game.strengths.elo[bots] for game, bots in parts], axis=0)
    resampled = np.mean([game.strengths.resampled[:samples, bots] for game, bots in parts], axis=0)
    records = list(
        zip(*([game.contenders[bot] for bot in bots] for game, bots in parts), strict=True)
    )
    shift = 25 - fmean(bot.mu for record in records for bot in record)
    contenders = [
        Contender(
            record[0].entry,
            fmean(bot.mu for bot in record) + shift,
            sqrt(sum(bot.sigma**2 for bot in record)) / len(games),
            reduce(Results.plus, (bot.results for bot in record)),
            sum(bot.forfeits for bot in record),
            sum(bot.rated for bot in record),
        )
        for record in records
    ]
    anchors = np.array([all(0 < bot.results.share < 1 for bot in record) for record in records])
    strengths = Strengths(elo - elo.mean(), elo - elo.mean() + steadied(resampled - elo, anchors))
    return Rated(contenders, strengths, max(game.rounds for game in games))


def standings(rated: Rated, by: str, stages_won: Mapping[str, float]) -> list[Standing]:
    """A knockout is ranked by how far each bot got, and only then by rating."""
    contenders, strengths, rounds = rated

    def merit(bot: int) -> tuple[float, ...]:
        mu, share = round(contenders[bot].mu, 6), contenders[bot].results.share
        unrated, stages = not contenders[bot].rated, stages_won.get(contenders[bot].entry.name, 0)
        return (unrated, -share, -mu) if by == "points" else (-stages, unrated, -mu, -share)

    order = sorted(range(len(contenders)), key=merit)
    (low, high), (best, worst) = strengths.intervals(), strengths.rank_ranges()
    rows = []
    for place, (bot, below) in enumerate(zip(order, [*order[1:], None], strict=True), 1):
        entry, mu, sigma, results, forfeits, rated_matches = contenders[bot]
        chance = clear = more_rounds = None
        if below is not None:
            chance = round(strengths.chance_stronger(bot, below), 4)
            clear = chance >= CONFIDENCE
            if not clear:
                more_rounds = strengths.rounds_to_settle(bot, below, rounds)
        rows.append(
            Standing(
                rank=place,
                bot=entry.name,
                house=entry.house,
                mu=round(mu, 6),
                sigma=round(sigma, 6),
                elo=tenths(strengths.elo[bot]),
                elo_low=tenths(low[bot]),
                elo_high=tenths(high[bot]),
                best_rank=min(int(best[bot]), place),
                worst_rank=max(int(worst[bot]), place),
                points=results.points,
                share=round(results.share, 6),
                wins=results.wins,
                draws=results.draws,
                losses=results.losses,
                forfeits=forfeits,
                rated=rated_matches,
                chance_above_next=chance,
                clear_of_next=clear,
                rounds_to_settle=more_rounds,
            )
        )
    return rows


def tenths(elo: float) -> float:
    return round(float(elo), 1) + 0.0  # adding zero turns -0.0 into 0.0
