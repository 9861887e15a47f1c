import math
import warnings
from itertools import combinations
from random import Random

import numpy as np
import pytest

from arena.ratings.fitting import Graph, links_between_parts
from arena.ratings.skill import fit, parameters

with warnings.catch_warnings():
    warnings.simplefilter("ignore")
    import trueskill

PAIRS = np.array([(0, 1), (0, 2), (1, 2), (2, 3)])
RECORDS = np.array([(9, 2, 4), (5, 0, 0), (3, 6, 3), (1, 1, 12)], float)


def log_posterior(skills, draws):
    """TrueSkill's model, written out from its paper with the standard library alone."""

    def below(x):
        return (1 + math.erf(x / (2 * 25 / 6))) / 2

    low, high = 0, 50
    for _ in range(60):  # the margin within which two equals draw this often
        margin = (low + high) / 2
        low, high = (margin, high) if below(margin) - below(-margin) < draws else (low, margin)
    total = -sum((skill - 25) ** 2 for skill in skills) / (2 * (25 / 3) ** 2)
    for (a, b), record in zip(PAIRS, RECORDS, strict=True):
        win, loss = below(skills[a] - skills[b] - margin), below(skills[b] - skills[a] - margin)
        total += sum(record * np.log([win, 1 - win - loss, loss]))
    return total


def test_it_finds_what_a_blind_search_of_the_posterior_finds():
    best, step = np.full(4, 25.0), 2.0
    while step > 1e-5:
        moves = [best + sign * step * way for way in np.eye(4) for sign in (1, -1)]
        better = max(moves, key=lambda skills: log_posterior(skills, 0.2))
        if log_posterior(better, 0.2) > log_posterior(best, 0.2):
            best = better
        else:
            step /= 2
    assert fit(4, PAIRS, RECORDS, 0.2).means == pytest.approx(best, abs=2e-3)


def test_the_package_comes_to_the_same_ratings_over_a_long_run():
    system, rng = trueskill.TrueSkill(**parameters(0.2)), Random(1)
    margin = trueskill.calc_draw_margin(0.2, 2, system)
    truth, pairs = [22, 24, 26, 28], list(combinations(range(4), 2))
    ratings, records = [system.create_rating() for _ in truth], np.zeros((6, 3))
    for _ in range(200):
        for row, (a, b) in enumerate(pairs):
            lead = rng.gauss(truth[a] - truth[b], math.sqrt(2) * system.beta)
            records[row, 0 if lead > margin else 2 if lead < -margin else 1] += 1
            a, b = (a, b) if lead > 0 else (b, a)
            ratings[a], ratings[b] = trueskill.rate_1vs1(
                ratings[a], ratings[b], abs(lead) < margin, env=system
            )
    means, sigmas = fit(4, np.array(pairs), records, 0.2)
    theirs = np.array([rating.mu for rating in ratings])
    assert means == pytest.approx(theirs - theirs.mean() + 25, abs=0.1)
    assert sigmas == pytest.approx([rating.sigma for rating in ratings], rel=0.05)


def test_of_two_bots_the_one_with_more_points_is_always_ahead():
    rng = Random(1)
    for _ in range(300):
        scale = 10 ** rng.randrange(8)
        wins, draws = rng.randrange(scale + 1), rng.randrange(scale + 1) * rng.randrange(2)
        losses = max(rng.choice([0, wins - 1, wins, wins + 1]), 0)
        records = np.array([(wins, draws, losses)], float)
        first, second = fit(2, PAIRS[:1], records, rng.choice([0.01, 0.3, 0.95])).means
        assert np.sign(round(first - second, 10)) == np.sign(wins - losses)


def test_spotless_records_and_separate_parts_stay_finite():
    chain = np.array([(bot, bot + 1) for bot in range(99) if bot != 49])
    means, sigmas = fit(101, chain, np.tile([1e6, 0, 0], (98, 1)), 0.01)
    assert np.isfinite([*means, *sigmas]).all()
    assert (np.diff(means[:50]) < 0).all() and means[:50] == pytest.approx(means[50:100])
    assert (means[100], sigmas[100]) == pytest.approx((25, 25 / 3))
    assert links_between_parts(101, chain).tolist() == [[0, 50], [0, 100]]


def test_a_sparse_graph_is_solved_as_a_matrix_would_be():
    rng, pairs = np.random.default_rng(1), np.array([(b // 2, b + 1) for b in range(199)])
    weights, wanted = rng.exponential(size=(2, 199)), rng.normal(size=(2, 200))
    wanted -= wanted.mean(axis=1, keepdims=True)
    for steps, weight, want in zip(
        Graph(200, pairs).solve(weights, 0.5, wanted), weights, wanted, strict=True
    ):
        ends = np.eye(200)[pairs[:, 0]] - np.eye(200)[pairs[:, 1]]
        assert (ends.T * weight @ ends + np.eye(200) / 2) @ steps == pytest.approx(want, abs=1e-6)
