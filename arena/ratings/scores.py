"""Each bot's mean score, and its uncertainty from how the deals differ."""

from typing import NamedTuple

import numpy as np

from arena.ratings.elo import Strengths, Z
from arena.ratings.fitting import Floats, Ints
from arena.ratings.sequential import NORMALISED_ELO

_STUDENT = (12.706, 4.303, 3.182, 2.776)  # by degrees of freedom, from 1
_SAMPLES = 1000


class Scores(NamedTuple):
    means: Floats  # NaN for a bot with no match that counts
    margins: Floats  # of the 95% interval, either way
    strengths: Strengths


def student(samples: int) -> float:
    """How many standard errors make a 95% interval, for the mean of so many."""
    if (freedom := max(samples - 1, 1)) <= len(_STUDENT):
        return _STUDENT[freedom - 1]
    return Z + (Z**3 + Z) / 4 / freedom + (5 * Z**5 + 16 * Z**3 + 3 * Z) / 96 / freedom**2


def mean_scores(
    sums: Floats,
    matches: Floats,
    seen: tuple[float, float],
    seed: int,
    distinct: Floats | None = None,
    draw: float = 0.0,
) -> Scores:
    """A row for each bot, and a column for each deal, whose matches share their luck.

    `seen` are the lowest total and the highest. One deal shows no spread, so they stand for it.
    Where some matches were repeats, a mean is only as sure as its `distinct` ones make it.
    `draw` is the standard error that comes of who met whom, where that was by lot.
    """
    lowest, highest = seen
    distinct = matches if distinct is None else distinct
    played, deals = matches.sum(axis=1), (distinct > 0).sum(axis=1)
    means = np.where(played, sums.sum(axis=1) / np.maximum(played, 1), lowest)
    widening = np.array([student(each) * (each / max(each - 1, 1)) ** 0.5 for each in deals])
    widening *= np.sqrt(played / np.maximum(distinct.sum(axis=1), 1))
    luck = (sums - matches * means[:, None]) * (widening / np.maximum(played, 1))[:, None]
    margins = np.where(deals > 1, np.sqrt((luck**2).sum(axis=1)), highest - lowest)
    rng = np.random.default_rng(seed)
    shifts = rng.standard_normal((_SAMPLES, luck.shape[1])) @ luck.T
    shifts[:, deals < 2] = rng.normal(0, highest - lowest, (_SAMPLES, (deals < 2).sum()))
    if draw:
        margins = np.hypot(margins, Z * draw)
        shifts += rng.normal(0, Z * draw, shifts.shape)
    unit = (highest - lowest or 1) / 4 / NORMALISED_ELO
    strengths = Strengths(means, means + shifts / Z, unit)
    return Scores(np.where(played, means, np.nan), margins, strengths)


def luck_of_the_draw(seats: int, bots: Ints, rivals: Ints, sums: Floats, met: Floats) -> float:
    """How far meeting some rivals more often than others has typically moved a mean score.

    Each item is of a bot and a rival: the bot's totals at the rival's tables, and how many.
    """
    field = len(np.unique(bots[met > 0]))
    if field <= seats:
        return 0.0
    own = np.maximum(np.bincount(bots, met), 1)
    extra = sums - met * (np.bincount(bots, sums) / own)[bots]
    effects = np.bincount(rivals, extra) / np.maximum(np.bincount(rivals, met), 1)
    effects *= (field - 2) / (field - seats)  # a rival who is there keeps another one away
    even = (effects.sum() - effects) / (field - 1)
    moved = (np.bincount(bots, met * effects[rivals]) / own - even)[np.unique(bots[met > 0])]
    return float((seats - 1) * np.sqrt(np.mean(moved**2)))


def mean_over_games(games: list[Scores], places: list[list[int]]) -> Scores:
    """Of the bots at these places in each."""
    parts = list(zip(games, places, strict=True))
    return Scores(
        np.mean([game.means[bots] for game, bots in parts], axis=0),
        np.linalg.norm([game.margins[bots] for game, bots in parts], axis=0) / len(games),
        Strengths.mean([game.strengths for game in games], places),
    )
