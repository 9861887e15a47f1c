"""The ladder's pairing and its fit, on simulated results."""

from collections import Counter, defaultdict
from random import Random

import numpy as np
import pytest

from arena.pairing.ladder import Contender, LadderPairing
from arena.ratings.elo import fit_ladder, on_steady_scale


class Simulation:
    def __init__(self, seed, strengths, baselines=0, share=100):
        self.rng, self.pairing, self.share = Random(seed), LadderPairing(Random(seed + 1)), share
        self.strengths, self.points = list(strengths), defaultdict(lambda: [0, 0])
        self.field = [Contender(n, n, n < baselines, 0, 0, 300) for n in range(len(strengths))]
        self.pairing.set_field(self.field, share)

    def upload(self, team, strength):
        self.field[team] = Contender(len(self.strengths), team, False, 0, self.field[team].elo, 300)
        self.strengths.append(strength)
        self.pairing.set_field(self.field, self.share)
        return self.field[team]

    def play_one(self):
        if pair := self.pairing.next_table():
            first, second = (each.version for each in pair)
            chance = 1 / (1 + 10 ** ((self.strengths[second] - self.strengths[first]) / 400))
            won = self.rng.random() < chance
            self.pairing.learn(pair, float(won))
            for each in pair:
                self.pairing.note_time(each.version, each.seconds, 1)
            self.points[min(first, second), max(first, second)][won != (first < second)] += 1
        return pair

    def play_all(self):
        while self.play_one():
            pass

    def fit(self):
        won, lost = np.array([*self.points.values()], float).T
        current = np.array(sorted(each.version for each in self.field))
        pairs, guess = np.array([*self.points]), np.zeros(len(self.strengths))
        elo, errors = fit_ladder(pairs, won, lost, guess, current)
        for each in self.field:
            each.elo, each.error = elo[each.version], errors[each.version]
        return elo, errors


@pytest.mark.slow
def test_a_new_version_is_within_three_places_after_sixty_matches_nine_times_in_ten():
    misses = []
    for seed in range(3):
        rng = Random(seed)
        ladder = Simulation(seed, [rng.gauss(0, 600) for _ in range(40)], baselines=2)
        ladder.play_all()
        for _ in range(30):
            ladder.fit()
            new = ladder.upload(rng.randrange(2, 40), rng.gauss(0, 600))
            while new.matches < 60:
                ladder.play_one()
            ladder.fit()
            truth = ladder.strengths
            rank = sum(each.elo > new.elo for each in ladder.field)
            misses.append(
                rank - sum(truth[each.version] > truth[new.version] for each in ladder.field)
            )
            ladder.play_all()
    assert np.mean(np.abs(misses) <= 3) >= 0.9


def test_a_version_keeps_nothing_of_its_predecessors_rating():
    ladder = Simulation(1, [0, 0, 0, 900])
    ladder.play_all()
    ladder.fit()
    worse = ladder.upload(3, -300)
    ladder.play_all()
    elo, errors = ladder.fit()
    assert elo[worse.version] - elo[:3].mean() == pytest.approx(-300, abs=3 * errors[worse.version])
    assert elo[3] - elo[:3].mean() > 500  # and the retired one keeps its own


def test_everyone_gets_their_share_and_meets_each_baseline():
    ladder = Simulation(2, range(0, 2400, 200), baselines=2)
    ladder.play_all()
    assert ladder.pairing.owed() == 0
    assert min(each.matches for each in ladder.field) >= 100
    assert min(each.met[n] for each in ladder.field[2:] for n in (0, 1)) >= 10


def test_a_team_that_uploads_after_every_match_cannot_starve_the_rest():
    ladder, turns = Simulation(3, [0] * 10), Counter()
    for _ in range(300):
        ladder.upload(0, 0)
        turns.update(each.team for each in ladder.play_one())
    assert turns[0] <= 90 and min(turns[team] for team in range(1, 10)) >= 50


def test_a_new_version_plays_next_though_others_are_waiting():
    ladder = Simulation(4, [0] * 30, share=1000)
    for _ in range(2000):
        ladder.play_one()
    new = ladder.upload(7, 0)
    assert sum(new is ladder.play_one()[0] for _ in range(66)) >= 4


def test_a_lone_version_has_nobody_to_play():
    ladder = Simulation(5, [0])
    assert (ladder.play_one(), ladder.pairing.owed()) == (None, 0)


def test_three_points_in_four_are_a_lead_of_191_elo():
    pair, both = np.array([[0, 1]]), np.array([0, 1])
    elo, errors = fit_ladder(pair, np.array([3000.0]), np.array([1000.0]), np.zeros(2), both)
    assert elo == pytest.approx([95.4, -95.4], abs=0.1)
    assert errors == pytest.approx([3.17, 3.17], abs=0.02)  # half of 173.7 / sqrt(750)


def test_a_slow_bot_takes_no_more_than_its_share_of_the_time():
    ladder, seconds = Simulation(6, [0] * 5), 0
    ladder.field[4].seconds = 4
    while min(each.matches for each in ladder.field[:4]) < 100:
        seconds += sum(each.seconds for each in ladder.play_one())
    assert seconds < 1
    ladder.play_all()
    assert ladder.field[4].matches >= 100


def test_a_lone_newcomer_meets_its_neighbours_however_slow_they_are():
    ladder = Simulation(7, [-900, 0, 0, 0])
    for each in ladder.field[1:]:
        each.seconds = 4
    ladder.play_all()
    ladder.fit()
    ladder.upload(0, 0)
    assert len({ladder.play_one()[1].team for _ in range(30)}) == 3


def test_a_figure_stays_put_when_a_distant_baseline_is_placed_anew():
    pairs, current = np.array([[0, 1], [1, 2], [1, 3], [2, 3], [0, 4], [3, 4]]), np.arange(5)
    won, lost = np.array([[0, 50, 50, 50, 45, 70], [10, 50, 50, 50, 55, 30]], float)
    unknown = np.zeros(4), np.full(4, np.inf), current[:4]
    first = fit_ladder(pairs[:4], won[:4], lost[:4], np.zeros(4), current[:4])
    before, errors = on_steady_scale(*first, *unknown)
    second = fit_ladder(pairs, won, lost, np.zeros(5), current)
    after, _ = on_steady_scale(*second, np.append(before, 0), np.append(errors, np.inf), current)
    assert (before[1] - before[0]) - (after[1] - after[0]) > 300
    assert all(abs(after[:4] - before) < 1.96 * errors)


def play_tables(pairing, field, share):
    """How many seats each version took."""
    pairing.set_field(field, share)
    seats = Counter()
    while table := pairing.next_table():
        matches = pairing.prolong(table, 3)
        for each in pairing.seating(table, matches):
            seats[each.version] += matches
        for _ in range(matches):
            pairing.learn(table, None)
    return seats


@pytest.mark.parametrize(("seats", "by_score"), [(4, False), (4, True), (2, True)])
def test_tables_are_filled_evenly_however_far_apart_the_ratings(seats, by_score):
    field = [Contender(n, n, False, 0, 500 * n, 50) for n in range(9)]
    play_tables(LadderPairing(Random(1), seats, by_score=by_score), field, 96)
    assert all(96 <= each.matches <= 105 for each in field)
    met = [times / (12 * (seats - 1)) for each in field for times in each.met.values()]
    assert len(met) == 9 * 8 and min(met) > 0.85 and max(met) < 1.15


def test_by_score_a_newcomer_meets_every_rival_though_its_share_is_smaller():
    pairing = LadderPairing(Random(2), by_score=True)
    field = [Contender(n, n, False, 0, 0, 50) for n in range(12)]
    play_tables(pairing, field[:-1], 4)
    play_tables(pairing, field, 4)
    assert sorted(field[-1].met.elements()) == list(range(11))


def test_too_few_bots_take_turns_at_the_spare_seats():
    field = [Contender(n, n, False, 0, 0, 50) for n in range(3)]
    seats = play_tables(LadderPairing(Random(3), 4), field, 60)
    assert seats.total() == 240 and max(seats.values()) - min(seats.values()) <= 3
