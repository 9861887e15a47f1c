import pytest
from pairing.simulation import by_round, make, play
from report.analysis.made_up import dice, store
from support import FIRST, RANDOM

from arena.pairing.knockout import Tie
from arena.referee.record import Hand, Record
from arena.sandbox.limits import Fault


@pytest.mark.parametrize("bots", [2, 3, 5, 8, 11, 33])
def test_the_top_seeds_have_the_byes_and_meet_last(bots):
    best_first = [str(bot) for bot in reversed(range(bots))]
    records = play(make("knockout", bots, 10, seeding=best_first), edge=99)
    rounds, byes = by_round(records), 2 ** (bots - 1).bit_length() - bots
    assert {bot for pair in rounds[1] for bot in pair} == set(range(bots - byes))
    assert len(records) == 6 * (bots - 1)  # 6 to 0 cannot be caught in ten
    assert set(records[-1].players) == {bots - 1, bots - 2}


def match(first, second, faults=()):
    return Record(
        0, 0, 0, "", (0, 1), [Hand("", (first, second))], dict.fromkeys(faults, Fault("", ""))
    )


@pytest.mark.parametrize(
    ("matches", "result"),
    [
        ([match(99, 0), match(0, 1), match(0, 1), match(0, 1)], (1, "points")),
        ([match(99, 0), match(0, 0, [0])], (1, "forfeits")),
        ([match(1, 0), match(0, 2)], (1, "card-points")),
        ([match(2, 0), match(0, 2)], (0, "seed")),
        ([match(0, 0, [0, 1])] * 2, (0, "seed")),
    ],
)
def test_the_tie_break(matches, result):
    assert Tie((0, 1), len(matches), dict(enumerate(matches))).result() == result
    assert Tie((0, 1), len(matches), dict(enumerate(matches[:-1]))).result() is None


def test_a_seeded_knockout_is_ranked_by_how_far_each_got(sh):
    for name in ("a", "b", "zoë"):
        sh.write(f"bots/{name}.py", RANDOM)
    names = ["a", "b", "zoë", "greedy", "perfect"]
    store(sh, "league", {name: dice(20 + 3 * at, at) for at, name in enumerate(names)}, 30)
    sh.write("bots/late.py", FIRST)
    done = sh(
        "run bots perfect greedy --pairing knockout --seeding league --rounds 5 --seed 2 --out cup"
    )
    assert "at most 4 matches" in done.stderr and "does not rank them: late" in done.stderr
    [game], matches = sh.report("cup")["games"], sh.matches("cup")
    assert [stage["stage"] for stage in game["bracket"]] == [
        "Quarter-finals",
        "Semi-finals",
        "Final",
    ]
    ties = [tie for stage in game["bracket"] for tie in stage["ties"]]
    seeds = {seed: bot for tie in ties for seed, bot in zip(tie["seeds"], tie["bots"], strict=True)}
    assert [seeds[seed] for seed in range(1, 7)] == [*sh.ranking("league"), "late"]
    assert [tie["seeds"] for tie in ties if tie["decided_by"] == "bye"] == [[1], [2]]
    for tie in ties:
        own = [matches[number - 1] for number in tie["matches"]]
        for there, back in zip(own[::2], own[1::2], strict=True):
            assert (there["deal"], there["players"]) == (back["deal"], back["players"][::-1])
    losers = [bot for tie in ties for bot in tie["bots"] if bot != tie["winner"]]
    order = list(sh.ranking("cup"))
    assert order[:2] == [ties[-1]["winner"], losers[-1]] and set(order[4:]) == set(losers[:2])
    assert "Semi-finals" in done.stdout and "too close to call" not in done.stdout


def test_a_seeding_may_be_a_list_as_a_spreadsheet_saves_it(sh):
    sh.write("zoë.py", RANDOM)
    sh.write("seeds.csv", 'Seeds;\r\n;\r\nzoe\u0308;\r\n"random";\r\n greedy \r\n'.encode("utf-16"))
    knockout = "run greedy random zoë.py --pairing knockout --rounds 2 --seeding seeds.csv"
    sh(f"{knockout} --workers 1 --out cup")
    assert (sh.folder / "cup/chosen-seeding.txt").read_text().split() == ["zoë", "random", "greedy"]
    assert "needs --pairing knockout" in sh.refusal("run --seeding cup")
    sh.write("seeds.csv", "nobody")
    assert "names none of these bots" in sh.refusal(knockout)
