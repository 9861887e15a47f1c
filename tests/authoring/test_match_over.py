"""A bot may hear how each match ended, and `arena check` says what it costs to run."""

import re

import pytest
from support import FIRST, PORTABLE

LISTENER = """
    import arena

    def play(state):
        return state.legal_moves[0]

    def match_over(state):
        print(state.hand_number, state.is_over, *state.scores, 0.5 < arena.time_left() <= 1)
"""


def log(sh, bot):
    return (sh.folder / f"run/logs/{bot}.log").read_text()


@pytest.mark.slow
def test_match_over_gets_each_last_state_on_the_clock_of_a_move(sh):
    sh.write("listener.py", LISTENER)
    sh("run listener.py random --rounds 3 --workers 1 --game playoff --game combination --out run")
    heard = [f"2 True {a} {b} True" for a, b in (m.hands[1].scores for m in sh.matches("run"))]
    assert sorted(log(sh, "listener").splitlines()[2:]) == sorted(heard)  # after the two trials
    assert f"listener | {heard[0]}" in sh("replay run --match 1").stdout
    assert heard[0] in sh("replay run --match 1 --debug listener").stdout


def test_it_is_called_after_a_rivals_forfeit_and_may_be_a_method(sh):
    sh.write(
        "method.py",
        """
        class Bot:
            def play(self, state):
                return state.legal_moves[0]

            def match_over(self, state):
                print("over", state.is_over)

        play = Bot().play
        """,
    )
    sh.write("quitter.py", FIRST.replace("return", "assert state.deal != '10 1 1'\n    return"))
    sh("run method.py quitter.py --out run --deals", sh.write("deals.txt", "10 1 1\n"))
    trial, *matches = log(sh, "method").splitlines()
    assert (trial, matches) == ("over True", ["over False"] * 2)


@pytest.mark.slow
def test_a_fault_in_match_over_is_logged_and_changes_no_result(sh):
    sh.write("bots/raises.py", FIRST + "def match_over(state):\n    1 / 0\n")
    sh.write("bots/loops.py", FIRST + "def match_over(state):\n    while True: pass\n")
    sh.write("bots/exits.py", FIRST + "import os\ndef match_over(state):\n    os._exit(3)\n")
    sh("run bots --rounds 2 --move-time 0.1 --out run")
    assert [match.faults for match in sh.matches("run")] == [[]] * 6
    for bot, reason in (("raises", "exception"), ("loops", "timeout"), ("exits", "crash")):
        assert len(re.findall(rf"--- match_over, after match \d: {reason}", log(sh, bot))) == 4


def test_check_shows_the_costs_the_profile_and_a_fault_in_match_over(sh):
    sh.write(
        "heavy.py",
        """
        import time

        def ponder():
            for _ in range(20_000):
                pass

        def play(state):
            ponder()
            return state.legal_moves[0]

        def match_over(state):
            assert state.deal[0] in "123"

        b"x" * 100 * 2**20
        held = b"x" * 40 * 2**20
        while time.process_time() < 0.1:
            pass
        """,
    )
    told = sh("check heavy.py --game playoff --profile").stdout
    assert re.search(r"typical .+, slowest move .+ of 1 s", told)
    load, memory = re.search(r"loaded in ([\d.]+) ms of 10 s.* (\d+) MB of 1024", told).groups()
    assert float(load) >= 80 and (40 if PORTABLE else 100) < int(memory) < 170
    assert "Its match_over failed, which costs no points: exception: AssertionError" in told
    assert told.partition("Function\n")[2].splitlines()[0].endswith("ponder (heavy.py, line 4)")
