from collections import Counter

from pairing.simulation import by_round, make, play


def test_most_matches_are_close_and_some_are_far():
    rounds = by_round(play(make("adaptive", 40, 120), edge=0.2))
    assert {len({bot for pair in pairs for bot in pair}) for pairs in rounds.values()} == {40}
    gaps = [abs(a - b) for number in range(61, 121) for a, b in rounds[number]]
    assert sum(gap <= 5 for gap in gaps) > 0.75 * len(gaps)  # a round robin has 24%
    assert sum(gap >= 20 for gap in gaps) > 0.01 * len(gaps)


def test_seats_and_rests_are_shared_out():
    records = play(make("adaptive", 9, 90))
    first, second = (Counter(record.players[seat] for record in records) for seat in (0, 1))
    assert first + second == dict.fromkeys(range(9), 80)
    assert max(abs(first[bot] - second[bot]) for bot in range(9)) <= 4
