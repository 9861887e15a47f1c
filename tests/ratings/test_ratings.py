from random import Random
from statistics import fmean

import numpy as np
import pytest

from arena.ratings.elo import estimate
from arena.ratings.scores import mean_scores
from arena.ratings.sequential import (
    NORMALISED_ELO,
    STRONGER,
    UNDECIDED,
    Hypotheses,
    SequentialTest,
    expected_score,
    log_likelihood_ratio,
)
from arena.ratings.skill import SkillTable

PAIR = np.array([[0, 1]])


@pytest.mark.parametrize(
    ("counts", "elo0", "elo1", "ratio"),
    [
        ([223, 9863, 21279, 10037, 246], 0.5, 2.5, -3.07),
        ([871, 26175, 55983, 26678, 821], 0, 2, -4.98),
    ],
)
def test_the_reference_likelihood_ratios(counts, elo0, elo1, ratio):
    assert log_likelihood_ratio(counts, elo0, elo1) == pytest.approx(ratio, abs=0.01)


@pytest.mark.slow
@pytest.mark.parametrize(("elo", "wrong"), [(0, "stronger"), (100, "not-stronger")])
def test_both_error_rates_hold(elo, wrong):
    rng, score, errors = Random(1), expected_score(elo), 0
    for _ in range(500):
        test = SequentialTest(Hypotheses(0, 100))
        while test.verdict == "undecided":
            test.add(rng.choices([0, 1, 2], [0.9 - score, 0.2, score - 0.1])[0])
        errors += test.verdict == wrong
    assert 0.015 < errors / 500 < 0.07


@pytest.mark.parametrize(
    ("drawn", "winner", "sigma"), [(False, 29.396, 7.171), (True, 25.0, 6.458)]
)
def test_one_trueskill_update(drawn, winner, sigma):
    table = SkillTable(2, 0.1)
    table.update(0, 1, drawn)
    assert table.means() == pytest.approx([winner, 50 - winner], abs=0.001)
    assert table.sigmas() == pytest.approx([sigma, sigma], abs=0.001)


def test_a_known_score_gives_its_elo():
    won = np.full((100, 1), 75.0)
    gap, _, _ = estimate(2, PAIR, won, 100 - won, seed=1).gap(0, 1)
    assert gap == pytest.approx(400 * np.log10(3), abs=0.1)


@pytest.mark.slow
def test_intervals_hold_the_truth_and_twins_are_rarely_told_apart():
    truth = np.array([-90.0, 15, 15, 60])
    pairs = np.array([(a, b) for a in range(4) for b in range(a + 1, 4)])
    score = 1 / (1 + 10 ** ((truth[pairs[:, 1]] - truth[pairs[:, 0]]) / 400))
    rng, held, told_apart, runs = np.random.default_rng(1), 0, 0, 200
    for run in range(runs):
        luck, draws = rng.random((100, len(pairs))), 0.6 * (run % 2)
        won = (luck < score - draws / 2) / 2 + (luck < score + draws / 2) / 2
        strengths = estimate(4, pairs, won, 1 - won, seed=run)
        low, high = strengths.intervals()
        held += ((low <= truth) & (truth <= high)).mean()
        told_apart += not 0.025 < strengths.chance_stronger(1, 2) < 0.975
    assert 0.93 <= held / runs <= 0.97
    assert 0.02 <= told_apart / runs <= 0.08


@pytest.mark.parametrize(("wins", "widening"), [(520, 1.2), (990, 1)])
def test_pairing_by_results_widens_the_intervals_of_a_close_field_alone(wins, widening):
    won = (np.arange(1000) < wins).astype(float)[:, None]
    plain, widened = (
        np.ptp(estimate(2, PAIR, won, 1 - won, 1, paired_by_results=flag).intervals(), axis=0)
        for flag in (False, True)
    )
    assert widened / plain == pytest.approx(widening)


def test_a_bot_that_never_scores_does_not_blur_the_others():
    rng = np.random.default_rng(1)
    won = np.column_stack([rng.integers(2, size=1000), np.ones(1000), np.ones(1000)])
    low, high = estimate(3, np.array([(0, 1), (0, 2), (1, 2)]), won, 1 - won, seed=1).intervals()
    assert np.isfinite(low).all()
    assert (high - low)[:2].max() < 30 < (high - low)[2]


@pytest.mark.slow
@pytest.mark.parametrize(("lead", "share"), [(0, 0.05), (100, 0.95)])
def test_the_test_of_margins_keeps_its_error_rates_on_any_scale(lead, share):
    rng, verdicts = Random(1), []
    for _ in range(400):
        test, scale = SequentialTest(Hypotheses(0, 100), by_score=True), 10 ** rng.uniform(-3, 3)
        while test.verdict == UNDECIDED:
            margin = scale * rng.gauss(lead / NORMALISED_ELO, 1)
            test.add(2 * (margin > 0), margin)
        verdicts.append(test.verdict == STRONGER)
    assert fmean(verdicts) == pytest.approx(share, abs=0.03)


@pytest.mark.parametrize("deals", [3, 20, 200])
def test_intervals_of_scores_hold_though_a_deals_matches_share_their_luck(deals):
    rng = np.random.default_rng(1)
    sums = 5 * rng.normal(10, 3, (2000, deals)) + rng.normal(0, 2, (2000, deals))
    scores = mean_scores(sums, np.full(sums.shape, 5.0), (0, 30), 1)
    assert 0.93 < np.mean(np.abs(scores.means - 10) < scores.margins) < 0.97
