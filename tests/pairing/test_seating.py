"""Round robins of more than two seats, with no bots."""

from collections import Counter
from itertools import combinations, permutations
from math import factorial
from zlib import crc32

import pytest

from arena.pairing.choice import pairing_for
from arena.store.settings import Lineup, Settings


def make(bots, seats, rounds=1, gauntlets=(), seed=1):
    settings = Settings(["game"], rounds, seed, seats=seats)
    lineup = Lineup([list(range(bots))], list(gauntlets), {})
    return pairing_for(settings, lineup, [f"bot{number}" for number in range(bots)])


def meetings_of(tables):
    return Counter(pair for table in tables for pair in combinations(sorted(table), 2))


@pytest.mark.parametrize(
    ("bots", "seats", "tables", "spread"),
    [
        *[(2, 3, 2, 0), (3, 8, 3, 0), (2, 4, 1, 0), (4, 4, 1, 0), (12, 3, 220, 0), (10, 4, 210, 0)],
        *[(33, 3, 528, 0), (13, 4, 39, 0), (12, 4, 132, 0), (14, 6, 182, 0)],
        *[(14, 3, 182, 2), (200, 4, 10_000, 1)],
    ],
)
def test_all_play_equally_often_and_meet_evenly(bots, seats, tables, spread):
    pairing = make(bots, seats)
    meetings = pairing.next_round()
    assert [each.match for each in meetings] == list(range(1, tables + 1))
    assert pairing.planned == tables
    seated = [each.players for each in meetings]
    assert len({tuple(sorted(table)) for table in seated}) == tables
    assert {(len(table), len(set(table))) for table in seated} == {(seats, min(seats, bots))}
    played = Counter(bot for table in seated for bot in table)
    assert {played[bot] for bot in range(bots)} == {tables * seats // bots}
    met = meetings_of(seated)
    times = [met[pair] for pair in combinations(range(bots), 2)]
    assert min(times) > 0 and max(times) - min(times) <= spread


@pytest.mark.parametrize("seats", [2, 3, 4, 5, 6])
def test_a_table_takes_every_place_and_then_every_order(seats):
    [meetings] = make(seats, seats, factorial(seats)).next_block(1000)
    orders = [each.players for each in meetings]
    assert sorted(orders) == list(permutations(range(seats)))
    for first in range(0, len(orders), seats):
        for place in zip(*orders[first : first + seats], strict=True):
            assert sorted(place) == list(range(seats))


def test_drawn_tables_stay_together_for_a_stretch_however_the_rounds_are_begun():
    whole, resumed = make(13, 4, 130), make(13, 4, 130)
    lists = list(whole.next_block(130))
    assert Counter(map(len, lists)) == {120: 39, 10: 39}
    assert all(len({frozenset(each.players) for each in own}) == 1 for own in lists)
    assert len({frozenset(own[0].players) for own in lists}) > 70
    resumed.restore([], 39 * 117 + 5)
    rest = [each for meetings in iter(resumed.next_round, []) for each in meetings]
    assert rest == sorted(each for own in lists for each in own if each.round > 117)


@pytest.mark.parametrize(("bots", "runners", "tables"), [(6, [2], 10), (40, [2], 39), (3, [0], 3)])
def test_a_gauntlet_meets_every_other_bot_equally(bots, runners, tables):
    pairing = make(bots, 4, gauntlets=runners)
    seated = [each.players for each in pairing.next_round()]
    assert len(seated) == pairing.planned == tables
    assert all(runners[0] in table for table in seated)
    met = Counter(bot for table in seated for bot in table)
    assert len({met[bot] for bot in range(bots) if bot not in runners}) == 1


def test_a_seeds_tables_never_change():
    """Or a stored run would be resumed with other matches than it began with."""
    pairings = make(5, 3, 7), make(20, 4, 2), make(25, 8, 2), make(30, 5, 2, [3, 4])
    meetings = [each for one in pairings for own in one.next_block(7) for each in own]
    assert crc32(str([tuple(each) for each in meetings]).encode()) == 1735976111
