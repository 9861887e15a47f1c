import math
import os

import pytest
from support import FIRST, faults_of, needs_full_sandbox

import arena

ONE_DEAL = "--deals deals.txt"


@pytest.fixture(autouse=True)
def short_deal(sh):
    sh.write("deals.txt", "10 1 1")


def thinker(until):
    return f"""
        import arena, time

        def play(state):
            began = time.process_time()
            while not ({until}):
                pass
            return state.legal_moves[0]
    """


def test_outside_a_match_time_is_endless():
    assert arena.time_left() == math.inf


@pytest.mark.slow
@needs_full_sandbox
def test_waiting_for_a_core_costs_no_match(sh):
    """Each long move waits for the core longer than its own time and the reserve together."""
    sh.write("half.py", thinker("time.process_time() - began > 0.3 * (state.row == (10, 1, 1))"))
    cores = sorted(os.sched_getaffinity(0))[:1]
    sh(
        f"run half.py random --rounds 8 --move-time 0.35 --workers 8 {ONE_DEAL}",
        preexec_fn=lambda: os.sched_setaffinity(0, cores),
    )
    assert sh.ranking()["half"]["forfeits"] == 0


@needs_full_sandbox
def test_time_left_agrees_with_the_referee(sh):
    sh.write("bots/just_in_time.py", thinker("arena.time_left() < 0.03"))
    sh.write("bots/too_late.py", thinker("arena.time_left() == 0"))
    sh(f"run bots random --rounds 1 --move-time 0.1 {ONE_DEAL}")
    matches = sh.matches()
    assert faults_of(matches, "just_in_time") == []
    assert {fault["reason"] for fault in faults_of(matches, "too_late")} == {"timeout"}


def test_thinking_out_of_turn_is_charged_to_the_thinker(sh):
    sh.write(
        "ponder.py",
        """
        import threading, time

        def burn():
            while time.process_time() < 0.8:
                pass

        def play(state):
            if state.deal == "10 1 1" and threading.active_count() == 1 and not state.history:
                threading.Thread(target=burn, daemon=True).start()
            return state.legal_moves[0]
        """,
    )
    sh.write("rival.py", FIRST)  # second by name, so ponder opens
    # The rival's first turn lasts until the thinking is done, however busy the machine is.
    sh.inject(
        "arena.play.referee_main",
        """
        import time
        from arena.referee.python_player import PythonPlayer
        choose, asked = PythonPlayer.choose, []

        def choose_late(player, state, moves):
            if state.deal == "10 1 1":
                asked.append(player.process)
                while len(asked) == 2 and not asked[0].spoiled and asked[0].clock.read() < 0.8e9:
                    time.sleep(0.01)
            return choose(player, state, moves)

        PythonPlayer.choose = choose_late
        """,
    )
    sh(f"run ponder.py rival.py --rounds 1 --move-time 0.3 {ONE_DEAL}")
    [match] = sh.matches()
    faults = [(fault["bot"], fault["reason"]) for fault in match["faults"]]
    assert faults == [("ponder", "timeout")]
    assert len(match["hands"][0]["moves"]) == 2  # its own first move was in time


def test_sleeping_under_the_backstop_every_move_forfeits(sh):
    sh.write(
        "napper.py",
        """
        import time
        def play(s):
            time.sleep(0.7 * (s.deal == '10 1 1'))
            return s.legal_moves[0]
        """,
    )
    sh.write("first.py", FIRST)
    sh(f"run napper.py first.py --rounds 1 --move-time 0.05 {ONE_DEAL}")
    [match] = sh.matches()
    assert "slept or blocked" in match["faults"][0]["detail"]
    assert len(match["hands"][0]["moves"]) > 1


def test_loading_has_a_limit_of_its_own(sh):
    sh.write("heavy.py", "import time\nwhile time.process_time() < 0.3:\n    pass\n" + FIRST)
    sh("run heavy.py random --rounds 2 --move-time 0.05")
    assert sh.ranking()["heavy"]["forfeits"] == 0


@pytest.mark.slow
def test_many_tiny_sleeps_are_sleep(sh):
    sh.write(
        "poller.py",
        """
        import time
        def play(state):
            while state.deal == "10 1 1":
                time.sleep(0.00001)
            return state.legal_moves[0]
        """,
    )
    sh(f"run poller.py random --rounds 1 --move-time 1.5 {ONE_DEAL}")
    assert "slept or blocked" in sh.matches()[0]["faults"][0]["detail"]


@pytest.mark.parametrize("seconds", [0.1, pytest.param(1, marks=pytest.mark.slow)])
def test_the_solver_never_outlasts_the_move(sh, seconds):
    source = """
        import arena

        def play(state):
            if not state.history:
                try:
                    arena.solve(state, budget=10**12)
                except arena.TooLargeToSolve:
                    pass
            return state.legal_moves[0]
    """
    sh.write("hopeful.py", source)
    sh("run hopeful.py random --game combination --rounds 1 --out run --move-time", seconds)
    assert sh.matches("run")[0].faults == []
    assert "cut arena.solve short" in (sh.folder / "run/logs/hopeful.log").read_text()
