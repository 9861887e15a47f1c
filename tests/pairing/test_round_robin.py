import os
import resource
import subprocess
import sys
import time
from collections import Counter

import pytest
from support import FIRST, GAMES, RANDOM, Shell, unnumbered

from arena.play.cores import usable_cores
from arena.testing import position

NUMPY_BOT = """
    import random
    import numpy

    BIAS = numpy.random.randint(100) + random.randrange(100)
    WORDS = list({"a", "b", "c", "d"})

    def play(state):
        choice = BIAS + numpy.random.randint(100) + WORDS.index("a")
        return state.legal_moves[choice % len(state.legal_moves)]
"""

SAME = "--rounds 4 --seed 5"
BOTH_GAMES = "--game playoff-match --game playoff"
pytestmark = pytest.mark.xdist_group("round robin")


def write_bots(sh):
    sh.write("np.py", NUMPY_BOT)
    sh.write("bots/mine.py", FIRST)


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    write_bots(sh := Shell(tmp_path_factory.mktemp("whole")))
    sh(f"run np.py bots random greedy {BOTH_GAMES} {SAME} --workers 1")
    return sh.matches()


def among(matches, *bots):
    """Those of plain PLAY-OFF."""
    ours = [each for each in matches if each.game == "playoff" and set(each.players) <= set(bots)]
    return unnumbered(ours)


def test_one_seed_gives_the_same_matches_in_any_order_with_any_workers(sh, whole):
    write_bots(sh)
    sh(f"run greedy np.py random bots {BOTH_GAMES} {SAME} --workers 3")
    assert sh.matches() == whole


def test_a_pairs_matches_do_not_depend_on_the_field_the_other_games_or_fresh(sh, whole):
    write_bots(sh)
    sh(f"run np.py random {SAME} --fresh --workers 1")
    assert unnumbered(sh.matches()) == among(whole, "np", "random")


def test_a_round_is_one_deal_and_seats_alternate(whole):
    matches = among(whole, "greedy", "mine", "np")
    assert [match["round"] for match in matches] == [1, 1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 4]
    assert len({(match["round"], match["deal"]) for match in matches}) == 4
    seats = [first[0] + second[0] for first, second in (match["players"] for match in matches)]
    assert seats == ["gm", "gn", "mn", "mg", "ng", "nm"] * 2


def test_gauntlets_play_every_pair_that_holds_one_of_them_and_join_the_field_once(sh, whole):
    write_bots(sh)
    gauntlets = "--gauntlet bots/mine.py --gauntlet np.py --gauntlet ./np.py"
    sh(f"run random greedy ./bots {gauntlets} {SAME} --workers 1")
    everyone = among(whole, "greedy", "mine", "np", "random")
    own = [match for match in everyone if {"mine", "np"} & set(match["players"])]
    assert unnumbered(sh.matches()) == own and len(own) == 20
    report = sh.report()
    assert (report["gauntlet"], report["gauntlets"]) == ("mine", ["mine", "np"])


@pytest.mark.slow
def test_every_game_is_played_by_the_rules_with_no_forfeit(sh):
    sh("run --game all --rounds 1 --seed 1")
    matches = sh.matches()
    assert [match["match"] for match in matches] == list(range(1, len(matches) + 1))
    assert Counter(match["game"] for match in matches) == {
        game: 10 if game.startswith("playoff") else 6 for game in GAMES
    }
    for match in matches:
        end = position(
            match["game"], match["deal"], [m for hand in match["hands"] for m in hand["moves"]]
        )
        assert (end.is_over, match["faults"]) == (True, [])
        assert [list(end.earlier_scores), list(end.scores)] == [
            hand["scores"] for hand in match["hands"]
        ]
        lead = sum(hand["scores"][0] - hand["scores"][1] for hand in match["hands"])
        assert match["winner"] == (match["players"][lead < 0] if lead else None)


@pytest.mark.slow
def test_games_limits_what_a_bot_enters(sh):
    sh.write("cards.py", 'GAMES = ["combination*"]\n' + FIRST)
    sh.write("typo.py", 'GAMES = ["play-off"]\n' + FIRST)
    done = sh(
        "run cards.py typo.py random perfect --game playoff --game combination-piles --rounds 1"
    )
    assert [match["players"] for match in sh.matches()] == [
        ["perfect", "random"],
        ["cards", "random"],
    ]
    assert "typo plays nothing" in done.stderr
    assert "cards sits out" in sh("run cards.py random greedy --rounds 1").stderr
    assert "It is left out" in sh("run cards.py random --game all --rounds 1").stderr


@pytest.mark.slow
def test_a_large_field_keeps_few_processes_and_files(sh):
    for number in range(20):
        sh.write(f"bots/b{number:02}.py", RANDOM)
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (128, hard))
    try:
        run = sh.start("run bots --rounds 2 --workers 1 --seed 1 --out big")
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, (soft, hard))
    most = 0
    while run.poll() is None:
        most = max(most, len(run.children(recursive=True)))
        time.sleep(0.2)
    assert run.returncode == 0
    assert 2 < most < 10
    matches = sh.matches("big")
    met = {(match["round"], *sorted(match["players"])) for match in matches}
    assert len(met) == len(matches) == 380


@pytest.mark.slow
def test_the_library_works_from_a_script_with_no_guard(sh, whole):
    write_bots(sh)
    script = sh.write(
        "script.py",
        """
        import arena
        print("started")
        bots = ["bots/mine.py", "greedy", "random"]
        run = arena.run(bots, games=["playoff"], rounds=4, seed=5, workers=1, out="lib")
        again = arena.open_run(run.folder)
        assert again.ranking() == run.ranking("playoff") and again.matches() == run.matches()
        print(len(run.matches()), run.matches()[-1]["round"], run.complete)
        """,
    )
    done = subprocess.run([sys.executable, script], cwd=sh.folder, capture_output=True, text=True)
    assert done.stdout == "started\n12 4 True\n"
    assert [line for line in done.stderr.splitlines() if "Partial sandbox" not in line] == []
    assert unnumbered(sh.matches("lib")) == among(whole, "greedy", "mine", "random")


@pytest.mark.parametrize(
    ("membership", "files", "cores"),
    [
        ("0::/a/b", {"a/cpu.max": "100000 100000", "a/b/cpu.max": "max 100000"}, 1),
        ("0::/", {"cpu.max": "50000 100000"}, 1),
        (
            "3:cpu,cpuacct:/x",
            {"cpu,cpuacct/cpu.cfs_quota_us": "90000\n", "cpu,cpuacct/cpu.cfs_period_us": "100000"},
            1,
        ),
        ("3:cpu:/", {"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000"}, None),
    ],
)
def test_the_default_workers_respect_a_containers_quota(sh, membership, files, cores):
    sh.write("proc/self/cgroup", membership)
    for name, text in files.items():
        sh.write(f"sys/fs/cgroup/{name}", text)
    assert usable_cores(sh.folder) == (cores or len(os.sched_getaffinity(0)))


def test_the_default_workers_respect_affinity_and_another_seed_deals_anew(sh, whole):
    one_core = sorted(os.sched_getaffinity(0))[:1]
    command = "run random greedy --rounds 4 --seed 6 --out run"
    sh(command, preexec_fn=lambda: os.sched_setaffinity(0, one_core))
    assert unnumbered(sh.matches("run")) != among(whole, "greedy", "random")
    assert (sh.folder / "run/arena.log").read_text().count("ready") == 1
