"""A process meets one opponent only, and no deal twice, whoever asks for the matches."""

import json
import os
import signal
from collections import Counter, defaultdict

import pytest
from contests import hand_in, start_contest
from support import FIRST, RANDOM, SLOW, stored, wait_for

from arena.contest.ladder.matches import MatchReader
from arena.contest.opening import open_contest

# It names its process at its first turn of each match, and fails on a deal that it has met.
WITNESS = """
import os, random
import arena

arena.param("spare", 0.5, low=0, high=1)
assert not os.path.exists("been-here")
open("been-here", "w").close()
NAME, met, told = os.urandom(6).hex(), set(), False

def play(state):
    global told
    assert state.deal not in met
    if not told:
        print(NAME)
    told = True
    return random.choice(state.legal_moves)

def match_over(state):
    global told
    met.add(state.deal)
    told = False
"""


def matches_by_process(folder):
    found = defaultdict(list)
    for line in (folder / "logs/witness.jsonl").read_text().splitlines():
        found[json.loads(line)["text"].strip()].append(json.loads(line)["match"])
    return found


@pytest.mark.parametrize(
    "options",
    [
        "--workers 2",
        "--deals deals.txt --rounds 12",
        *(
            pytest.param(f"--pairing {name}", marks=pytest.mark.slow)
            for name in ("adaptive", "knockout")
        ),
    ],
)
def test_in_a_run(sh, options):
    sh.write("witness.py", WITNESS)
    sh.write("deals.txt", "3 7 2\n1 1 2\n9 5 5")
    sh(f"run witness.py a=random b=random --rounds 60 --seed 1 --workers 1 --out run {options}")
    matches = {match.match: match for match in sh.matches("run")}
    assert not any(match.faults for match in matches.values())
    processes = matches_by_process(sh.folder / "run")
    for own in processes.values():
        assert len({frozenset(matches[number].players) for number in own}) == 1
    assert max(map(len, processes.values())) > 1
    trial = (sh.folder / "run/logs/witness.log").read_text().split()[0]
    assert trial not in processes


def test_in_a_tune_and_its_duel(sh):
    sh.write("witness.py", WITNESS)
    result = sh(
        "tune witness.py --matches 16 --duel-matches 60 --against random --workers 1 --format json"
    )
    tune = json.loads(result.stdout)
    assert (tune["forfeits"], tune["duel"]["forfeits"], tune["duel"]["matches"]) == (0, 0, 60)


@pytest.mark.slow
def test_on_the_ladder(sh):
    start_contest(sh, matches=60)
    for team, source in (("Owls", WITNESS), ("Foxes", RANDOM)):
        hand_in(sh, team, source)
    sh("contest play --workers 1")
    rivals = defaultdict(set)
    with open_contest(sh.folder, print) as contest:
        for match in MatchReader(contest, range(100)).newest(None, 10**6):
            assert not match.record.faults
            for seat, prints in match.read_prints().items():
                for printed in prints:
                    rivals[printed.text].add(match.versions[1 - seat])
    assert len(rivals) > 2 and {len(each) for each in rivals.values()} == {1}


@pytest.mark.slow
def test_a_bot_that_is_slow_to_load_is_started_about_as_seldom_as_its_deals_allow(sh):
    sh.write("witness.py", "import time\ntime.sleep(0.3)\n" + WITNESS)
    sh("run witness.py random --rounds 1000 --seed 1 --workers 1 --out run")
    [(_, fewest)] = Counter(match.deal for match in sh.matches("run")).most_common(1)
    assert len(matches_by_process(sh.folder / "run")) <= fewest + 2


@pytest.mark.slow
def test_a_partial_ranking_has_whole_rounds_and_no_stored_match_is_lost(sh):
    for name in "abcd":
        sh.write(f"bots/{name}.py", SLOW)
    run = sh.start("run bots --rounds 5000 --workers 1 --out run")
    wait_for(lambda: stored(sh.folder / "run") > 40 and stored(sh.folder / "run") % 6)
    os.killpg(run.pid, signal.SIGINT)
    out, _ = run.communicate()
    report, numbers = sh.report("run"), [match.match for match in sh.matches("run")]
    whole = next(at for at, number in enumerate([*numbers, 0]) if number != at + 1) // 6
    assert (report["matches"], report["stored"]) == (6 * whole, len(numbers))
    assert {row["rated"] for row in report["games"][0]["ranking"]} == {3 * whole} != {0}
    assert ("whole rounds only" in out) == (len(numbers) > 6 * whole)


@pytest.mark.slow
@pytest.mark.parametrize("library", ["numpy", "pandas"])
def test_a_library_that_is_imported_beforehand_changes_no_move(sh, library):
    pytest.importorskip(library)
    sh.write(
        "heavy.py",
        f"""
        import random, sys, tempfile
        print("{library}" in sys.modules)
        import {library}, numpy
        SHIFT = random.randrange(99) + int(numpy.random.randint(99))
        tempfile.TemporaryFile().close()

        def play(state):
            moves = state.legal_moves
            return moves[(SHIFT + numpy.random.randint(9)) % len(moves)]
        """,
    )
    sh("run heavy.py random --rounds 3 --seed 1 --fresh --workers 1 --out run")
    # A resumed run's referee has not seen the bot load, so its next process imports for itself.
    sh("run heavy.py random --rounds 3 --seed 1 --fresh --workers 1 --out cut --max-time 0.01")
    sh("resume cut --max-time 0.01")
    early = sh.matches("cut")
    assert len(early) == 2 and early == sh.matches("run")[:2] and not early[0].faults
    seen = (sh.folder / "run/logs/heavy.log").read_text().split()
    assert seen == ["False", *[str(sh.report("run")["sandbox"] == "full")] * 3]


def test_a_module_of_the_bots_own_is_not_hidden_by_one_that_its_library_brings(sh):
    sh.write("own/secrets.py", "from random import getrandbits as randbits\nMOVE = -1\n")
    sh.write("own/bot.py", "import numpy, secrets\n" + FIRST.replace("[0]", "[secrets.MOVE]"))
    sh("run own random --rounds 2 --seed 1 --fresh --workers 1")
    assert [match.faults for match in sh.matches()] == [[], []]
