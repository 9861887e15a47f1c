from collections import Counter
from statistics import fmean

import pytest
from pairing.simulation import by_round, make, play


@pytest.mark.parametrize("bots", [2, 3, 6, 7, 10, 13, 20])
def test_no_rematch_and_no_second_bye_until_all_have_had_theirs(bots):
    places = bots + bots % 2
    for rounds in {1, places // 2, places // 2 + 1, places - 1, 2 * places + 1}:
        for seed in range(3):
            met, byes, seats = Counter(), Counter(dict.fromkeys(range(bots), 0)), Counter()
            for number, pairs in by_round(play(make("swiss", bots, rounds, seed))).items():
                playing = [bot for pair in pairs for bot in pair]
                assert len(set(playing)) == len(playing) == bots - bots % 2
                met.update(map(frozenset, pairs))
                byes.update(set(range(bots)) - set(playing))
                seats.update(first for first, _ in pairs)
                seats.subtract(second for _, second in pairs)
                assert max(met.values()) == -(-number // (places - 1))
                assert max(byes.values()) - min(byes.values()) <= 1
                assert max(map(abs, seats.values())) <= 2


def test_like_meets_like():
    rounds = by_round(play(make("swiss", 64, 12), edge=0.2))
    early, late = (fmean(abs(a - b) for a, b in rounds[number]) for number in (1, 12))
    assert late < early / 2
