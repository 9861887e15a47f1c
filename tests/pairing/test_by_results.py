"""What holds for every pairing that goes by results."""

from random import Random

import pytest
from pairing.simulation import make, play
from support import RANDOM

PAIRINGS = ["adaptive", "swiss", "knockout"]


@pytest.mark.parametrize("pairing", PAIRINGS)
@pytest.mark.parametrize(("bots", "rounds"), [(2, 6), (7, 40), (24, 10)])
def test_neither_the_order_of_results_nor_a_break_changes_a_match(pairing, bots, rounds):
    in_order = play(make(pairing, bots, rounds))
    for seed in range(2):
        arrived = play(make(pairing, bots, rounds), arrival=(rng := Random(seed)))
        assert sorted(arrived) == in_order
        stored = sorted(arrived[: rng.randrange(len(arrived))])
        assert sorted(play(make(pairing, bots, rounds), arrival=rng, stored=stored)) == in_order


@pytest.mark.parametrize("pairing", PAIRINGS[:2])
def test_one_slow_match_holds_up_neither_its_round_nor_the_next(pairing):
    fresh = make(pairing, 8, 9)
    assert [len(fresh.next_round()) for _ in range(3)] == [4, 4, 0]


@pytest.mark.slow
@pytest.mark.parametrize("pairing", PAIRINGS)
def test_a_run_is_the_same_with_any_workers_after_a_break_and_reused(sh, pairing):
    for name in "ab":
        sh.write(f"bots/{name}.py", RANDOM)
    sh.write("bots/broken.py", "")
    games = "--game playoff --game playoff-match"
    run = f"run bots greedy perfect random {games} --pairing {pairing} --rounds 6"
    sh(f"{run} --seed 3 --workers 1 --out one")
    assert "arena resume" in sh(f"{run} --seed 3 --workers 1 --max-time 0.01 --out cut").stdout
    sh("resume cut --workers 3")
    told = sh(f"{run} --reuse one --workers 1 --out again").stderr
    assert sh("export one").stdout == sh("export cut").stdout == sh("export again").stdout
    report = sh.report("cut")
    assert (report["pairing"], report["complete"]) == (pairing, True)
    assert "Reused {0} of {0} matches".format(report["matches"]) in told
    assert report["games"] == sh.report("one")["games"]
