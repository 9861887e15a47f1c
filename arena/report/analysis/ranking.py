"""Rankings: TrueSkill, points or scores give the order, and resampling says how far to trust it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial, reduce
from math import isnan, sqrt
from statistics import fmean
from typing import NamedTuple

import numpy as np

from arena.entries.entry import Entry
from arena.ratings import skill
from arena.ratings.elo import CONFIDENCE, Strengths, estimate, steadied
from arena.ratings.fitting import links_between_parts
from arena.ratings.scores import Scores, mean_over_games
from arena.report.analysis.pairs import Page, Results
from arena.report.analysis.tally import GameTally, pages_by_game
from arena.store.database import Database
from arena.store.settings import ADAPTIVE, ONLINE, POINTS, SCORE, SWISS, TRUESKILL

History = list[tuple[int, list[float]]]  # the means after some rounds
OVERALL_METHOD = (
    "Among the bots that played every game, each game counts equally: a bot's overall rating and "
    "Elo are the means of its figures in each game, measured from the average of those bots."
)


@dataclass(frozen=True)
class Skills:
    """Of a game's entrants."""

    means: list[float]
    sigmas: list[float]
    draw_probability: float
    history: Callable[[], History]  # only the page needs it, and it may take a fit for each point


def rate_skills(database: Database, tallies: Sequence[GameTally]) -> list[Skills]:
    if database.settings.rating != ONLINE:
        return list(map(_fitted, tallies))
    # A second pass, since each update needs the whole run's share of draws.
    games = list(map(_Online, tallies))
    for game, page in pages_by_game(database):
        games[game].add(page)
    return [game.skills() for game in games]


def _fitted(tally: GameTally) -> Skills:
    records = tally.pairs.rated * tally.worth[:, None]
    draws = skill.draw_probability(records)
    means, sigmas = skill.fit(len(tally.entrants), tally.pairs.bots, records, draws)
    return Skills(means.tolist(), sigmas.tolist(), draws, cache(partial(_refitted, tally, draws)))


def _refitted(tally: GameTally, draws: float) -> History:
    history, means, worth = [], None, tally.worth[:, None]
    for round_, records in tally.records_so_far():
        means, _ = skill.fit(len(tally.entrants), tally.pairs.bots, records * worth, draws, means)
        history.append((round_, means.tolist()))
    return history


class _Online:
    def __init__(self, tally: GameTally) -> None:
        self._draws = skill.draw_probability(tally.pairs.rated.astype(float))
        self._table = skill.SkillTable(len(tally.entrants), self._draws)
        self._step, self._round = tally.rounds_a_checkpoint, 0
        self._history: History = []

    def add(self, page: Page) -> None:
        add, rounds, outcomes = self._table.add, page.table["round"], page.table["outcomes"]
        for round_, players, compared in zip(
            rounds.tolist(), page.players.tolist(), outcomes.tolist(), strict=True
        ):
            if round_ != self._round:
                if self._round and self._round % self._step == 0:
                    self._history.append((self._round, self._table.means()))
                self._round = round_
            add(players, compared)

    def skills(self) -> Skills:
        means = self._table.means()
        history = [*self._history, (self._round, means)] if self._round else []
        return Skills(means, self._table.sigmas(), self._draws, lambda: history)


@dataclass(frozen=True)
class Standing:
    """One row of a ranking. Three of its fields compare it with the row below."""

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
    rated: int  # its comparisons, less those where both bots were at fault
    chance_above_next: float | None
    clear_of_next: bool | None
    rounds_to_settle: int | None
    score: float | None  # None with no match to go by
    score_low: float | None
    score_high: float | None


class Entrant(NamedTuple):
    entry: Entry
    mu: float
    sigma: float
    results: Results
    forfeits: int
    rated: int


class Rated(NamedTuple):
    """Bots and their strengths, in the same order, not yet ranked."""

    entrants: list[Entrant]
    strengths: Strengths
    scores: Scores
    rounds: int | None  # to judge by how many more are needed, if anything can


def rate_game(database: Database, tally: GameTally, skills: Skills, seed: int) -> Rated:
    entrants = []
    for place, bot in enumerate(tally.entrants):
        own, mu, sigma = tally.bot(place), skills.means[place], skills.sigmas[place]
        entry, rated = database.entries[bot], own.results.matches - own.void
        entrants.append(Entrant(entry, mu, sigma, own.results, own.forfeits, rated))
    # Elo links those that have met, and enough more to hold the field together.
    met = tally.pairs.bots
    pairs = np.concatenate([met, links_between_parts(len(entrants), met)])
    pairs = pairs[np.lexsort(pairs.T[::-1])]
    rows = tally.pairs.rows_for(*pairs.T)
    won, lost = tally.half_points[rows].transpose(2, 1, 0) / 2 / tally.times_each_deal
    won, lost = won * (worth := tally.worth[rows]), lost * worth
    by_results = database.settings.pairing in (ADAPTIVE, SWISS)
    strengths = estimate(len(entrants), pairs, won, lost, seed, paired_by_results=by_results)
    return Rated(entrants, strengths, tally.scores(seed), tally.telling_rounds)


def rate_overall(games: Sequence[Rated]) -> Rated | None:
    """See OVERALL_METHOD. None unless several games share at least two bots."""
    places = [{bot.entry: place for place, bot in enumerate(game.entrants)} for game in games]
    common = [entry for place in places[:1] for entry in place if all(entry in p for p in places)]
    if len(games) < 2 or len(common) < 2:
        return None
    chosen = [[place[entry] for entry in common] for place in places]
    mean = Strengths.mean([game.strengths for game in games], chosen)
    parts = list(zip(games, places, strict=True))
    records = [[game.entrants[place[entry]] for game, place in parts] for entry in common]
    shift = 25 - fmean(bot.mu for record in records for bot in record)
    entrants = [
        Entrant(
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
    elo = mean.elo - mean.elo.mean()
    strengths = Strengths(elo, elo + steadied(mean.resampled - mean.elo, anchors))
    scores = mean_over_games([game.scores for game in games], chosen)
    rounds = [game.rounds for game in games if game.rounds is not None]
    return Rated(entrants, strengths, scores, max(rounds) if len(rounds) == len(games) else None)


def standings(
    rated: Rated, by: str, stages_won: Mapping[str, float], anchor: str | None = None
) -> list[Standing]:
    """By TrueSkill, a knockout is ranked by how far each bot got, and only then by rating."""
    entrants, strengths, scores, rounds = rated
    names = [each.entry.name for each in entrants]
    if anchor in names:
        strengths = strengths.measured_from(names.index(anchor))
    basis = scores.strengths if by == SCORE else strengths

    def merit(bot: int) -> tuple[float, ...]:
        """Bots that are equal in it share a place, unless the order is by TrueSkill."""
        own = entrants[bot]
        if by == POINTS:
            return not own.rated, -own.results.share
        if by == SCORE:  # one whose opponents all forfeited has no score, and is above them
            return not own.rated, -round(basis.elo[bot], 6), not isnan(scores.means[bot])
        return -stages_won.get(names[bot], 0), not own.rated, -round(own.mu, 6), -own.results.share

    order = sorted(range(len(names)), key=lambda bot: (merit(bot), -round(entrants[bot].mu, 6)))
    (low, high), (best, worst) = strengths.intervals(), basis.rank_ranges()
    if anchor in names:
        low[names.index(anchor)] = high[names.index(anchor)] = 0
    rows: list[Standing] = []
    for at, (bot, below) in enumerate(zip(order, [*order[1:], None], strict=True)):
        is_level = at and by != TRUESKILL and merit(bot) == merit(order[at - 1])
        place = rows[-1].rank if is_level else at + 1
        score, score_low, score_high = (
            None if isnan(each) else round(float(each), 4) + 0.0
            for each in scores.means[bot] + scores.margins[bot] * np.array([0, -1, 1])
        )
        entry, mu, sigma, results, forfeits, rated_matches = entrants[bot]
        chance = clear = more_rounds = None
        if below is not None:
            chance = round(basis.chance_stronger(bot, below), 4)
            clear = chance >= CONFIDENCE
            if not clear and rounds is not None:
                more_rounds = basis.rounds_to_settle(bot, below, rounds)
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
                score=score,
                score_low=score_low,
                score_high=score_high,
            )
        )
    return rows


def tenths(elo: float) -> float:
    return round(float(elo), 1) + 0.0  # adding zero turns -0.0 into 0.0
