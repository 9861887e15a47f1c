"""The search itself, against strengths that are known."""

from random import Random
from statistics import fmean

import pytest

from arena.botside.params import Param
from arena.ratings.sequential import expected_score
from arena.runs.tuning.spsa import PROBE_MATCHES, Range, Spsa, sort_out


def searched(ranges, strength, seed):
    search, rng = Spsa(ranges, 2000 // PROBE_MATCHES, seed), Random(seed)
    while search.done < search.probes:
        probe = search.probe(search.done + 1)
        score = expected_score(strength(**probe.plus) - strength(**probe.minus))
        search.add(sum(rng.choices((1, -1), (score, 1 - score), k=PROBE_MATCHES)))
    return search.best()


def test_it_finds_five_planted_values_of_every_kind():
    def strength(rate, weight, depth, width, bold):
        misses = (rate - 0.7) / 0.5, (weight + 300) / 800, (depth - 3) / 2, (width - 30) / 50
        return 80 * bold - 120 * sum(miss**2 for miss in misses)

    ranges = [
        Range("rate", 0.2, 0, 1),
        Range("weight", 500.0, -1000, 1000),
        Range("depth", 1, 1, 4),
        Range("width", 80, 0, 100),
        Range("bold", False, 0, 1),
    ]
    found = [searched(ranges, strength, seed) for seed in range(20)]
    assert [type(value) for value in found[0].values()] == [float, float, int, int, bool]
    assert sum((each["depth"], each["bold"]) == (3, True) for each in found) >= 16
    assert fmean(strength(**each) for each in found) > 70  # from -480, and the best is 80


@pytest.mark.parametrize(("default", "best"), [(0, 1), (0, 2), (2, 1), (2, 0), (1, 1)])
def test_it_finds_the_best_of_three_whole_numbers(default, best):
    assert searched([Range("n", default, 0, 2)], lambda n: 150 * (n == best), 1) == {"n": best}


def test_it_finds_a_peak_that_is_far_from_the_default_across_level_ground():
    found = searched([Range("x", 0.1, 0, 1)], lambda x: max(0, 300 - 1500 * abs(x - 0.8)), 1)
    assert found["x"] == pytest.approx(0.8, abs=0.05)


def test_a_probe_is_the_same_however_many_results_are_in():
    search = Spsa([Range("x", 0.5, 0, 1)], 100, 1)
    first_seen = {}
    while search.done < search.probes:
        assert search.last_ready >= min(search.done + 4, 100)
        for number in range(search.done + 1, search.last_ready + 1):
            assert first_seen.setdefault(number, search.probe(number)) == search.probe(number)
        search.add(search.done % 5 - 2)


@pytest.mark.parametrize(
    "param",
    [
        Param("x", 0.123456, 0.123456, 0.98765),
        Param("x", 3e-9, 1e-9, 7e-9),
        Param("x", 1e20, -1e30, 1e30),
        Param("x", 0.0, 0, 1),
        Param("x", 2, 0.5, 3.5),
        Param("x", -7, -(2**52), 2**52),
        Param("x", True),
    ],
)
def test_every_value_is_one_that_the_bot_accepts(param):
    [each], _ = sort_out([param], ())
    assert each.value_at(each.position_of(param.default)) == param.default
    values = {each.value_at(at / 10, rounding) for at in range(-3, 14) for rounding in (0, 0.999)}
    assert len(values) > 1
    for value in values:
        assert type(value) is type(param.default) and param.read(value) == value


def test_what_cannot_be_searched_is_held_with_its_reason():
    declared = [
        Param("word", "a"),
        Param("open", 1.0, 0),
        Param("one", 2, 1.5, 2.5),
        Param("vast", 0.0, -1e308, 1e308),
        Param("fixed", 1, 0, 5),
    ]
    ranges, held = sort_out(declared, ["fixed"])
    assert not ranges
    reasons = ("text", "a low and a high", "one value", "too wide", "--set")
    assert all(words in reason for words, reason in zip(reasons, held.values(), strict=True))
