import pytest
from support import DATA, FIRST, RANDOM, Shell, faults_of, unnumbered

from arena.sandbox.machine import MOST_SCRATCH_FILES

REASONS = {
    "loop_at_import": "load",
    "loop_in_play": "timeout",
    "sleeper": "timeout",
    "segfault": "crash",
    "hard_exit": "crash",
    "polite_exit": "exception",
    "raiser": "exception",
    "illegal": "illegal-move",
    "deep_recursion": "exception",
    "memory_hog": "memory",
    "closes_descriptors": "crash",
    "junk": "protocol",
    "half_message": "protocol",
    "two_answers": "protocol",
    "patches_arena": "illegal-move",
}
HARMLESS = ["flood", "patches_state", "lingering_thread"]
SOUND = ["greedy", "minimax", "random"]
OPTIONS = "--rounds 12 --seed 7 --move-time 0.3 --load-time 0.5"
pytestmark = pytest.mark.xdist_group("broken")


@pytest.fixture(scope="module")
def field(tmp_path_factory):
    sh = Shell(tmp_path_factory.mktemp("broken"))
    done = sh(f"run {OPTIONS} --out run", DATA / "broken_bots", *SOUND)
    return sh, done, sh.matches("run")


@pytest.mark.parametrize("bot", REASONS)
def test_each_forfeits_everything_with_the_right_reason(field, bot):
    _, done, matches = field
    own = [match for match in matches if bot in match["players"]]
    assert [fault["reason"] for fault in faults_of(matches, bot)] == [REASONS[bot]] * len(own)
    assert all(match["hands"] == [] and match["winner"] != bot for match in own)
    assert f"\n{bot} " in "\n" + done.stderr


def test_the_others_matches_are_what_they_would_be_without_them(field):
    sh, _, matches = field
    sh(f"run {OPTIONS} --out alone", *SOUND)
    among_sound = [match for match in matches if set(match["players"]) <= set(SOUND)]
    assert unnumbered(among_sound) == unnumbered(sh.matches("alone"))
    assert [fault for bot in SOUND + HARMLESS for fault in faults_of(matches, bot)] == []


def test_a_crash_costs_one_match(field):
    own = [match for match in field[2] if match["players"] == ["crashes_now_and_then", "random"]]
    own += [match for match in field[2] if match["players"] == ["random", "crashes_now_and_then"]]
    crashed = [bool(match["faults"]) for match in own]
    assert crashed == [match["deal"].startswith("1 ") for match in own]
    assert any(crashed)


def test_a_match_where_both_fail_has_no_winner(field):
    match = next(match for match in field[2] if match["players"] == ["illegal", "raiser"])
    assert (match["winner"], len(match["faults"])) == (None, 2)


def test_the_ranking_says_where_a_bot_first_failed(field):
    assert "ZeroDivisionError: division by zero (raiser.py, line 2)" in field[1].stdout


def test_logs_are_kept_capped_and_harmless(field):
    logs = field[0].folder / "run/logs"
    assert "return 1 / 0" in (logs / "raiser.log").read_text()
    assert "line 5 in play" in (logs / "segfault.log").read_text()
    assert "in play" in (logs / "loop_in_play.log").read_text()
    flood = (logs / "flood.log").read_text()
    assert 200_000 < len(flood) < 270_000
    assert "\x1b" not in flood
    assert "referee 1: ready" in (logs.parent / "arena.log").read_text()


def test_dying_while_idle_forfeits_nothing(sh):
    sh.inject(
        "arena.play.referee_main",
        """
        import psutil, time
        from arena.sandbox.process import ConfinedProcess
        end_match = ConfinedProcess.end_match

        def end_match_and_die(process):
            end_match(process)
            if process.spoiled:
                return
            bot = psutil.Process(process.pid)
            bot.kill()
            while bot.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.001)

        ConfinedProcess.end_match = end_match_and_die
        """,
    )
    sh.write("mayfly.py", "print('loaded')\n" + FIRST)
    sh("run mayfly.py random --rounds 6 --workers 1 --out run")
    assert [match["faults"] for match in sh.matches("run")] == [[]] * 6
    assert (sh.folder / "run/logs/mayfly.log").read_text().count("loaded") >= 6


def test_a_fault_keeps_what_was_played_and_substitutes_nothing(sh):
    sh.write("first.py", FIRST)
    sh.write(
        "late.py",
        """
        def play(s):
            return 0 if s.deal == '3 7 2' and s.hand_number == 2 else s.legal_moves[0]
        """,
    )
    sh.write("deals.txt", "3 7 2")
    sh("run first.py late.py --deals deals.txt --rounds 1")
    [match] = sh.matches()
    assert match["hands"][0]["moves"][:2] == ["2", "1"]
    assert match["hands"][1] == {"moves": [], "scores": [0, 0]}
    assert match["winner"] == "first"
    assert match["faults"] == [
        {"bot": "late", "reason": "illegal-move", "detail": "returned 0; the legal moves were 2, 9"}
    ]


def test_what_serves_as_a_move(sh):
    good = {"text": "f' {move} \\t\\n'", "np": "__import__('numpy').int64(move)"}
    bad = {"real": "float(move)", "truth": "True", "listed": "[move]", "two": "f'{move}\\t{move}'"}
    for name, answer in (good | bad).items():
        sh.write(
            f"bots/{name}.py",
            f"def play(state):\n    move = state.legal_moves[0]\n    return {answer}",
        )
    sh.write(
        "bots/lower.py",
        RANDOM.replace("random.choice(state.legal_moves)", "str(state.legal_moves[0]).lower()"),
    )
    sh("run bots --rounds 2 --out run")
    matches = sh.matches("run")
    assert {name for name in [*good, *bad, "lower"] if faults_of(matches, name)} == set(bad)
    sh("run bots/lower.py bots/text.py --game combination --rounds 2 --out cards")
    moves = [move for match in sh.matches("cards") for move in match["hands"][1]["moves"]]
    assert moves and all(move[-4] in "RB" for move in moves)


def test_a_cache_that_grows_across_matches_forfeits_none(sh):
    sh.write(
        "hoarder.py",
        """
        hoard = []
        def play(state):
            hoard.append(b'x' * 400_000)
            return state.legal_moves[0]
        """,
    )
    sh("run hoarder.py random --rounds 150 --memory 300 --workers 1")
    assert sh.ranking()["hoarder"]["forfeits"] == 0


@pytest.mark.slow
def test_scratch_files_that_pile_up_across_matches_forfeit_none(sh):
    sh.write(
        "litterer.py",
        """
        import os, tempfile, time

        def play(state):
            until = time.process_time() + 0.02  # only a bot that has run is audited
            for _ in range(100):
                os.close(tempfile.mkstemp()[0])
            print("littered")
            while time.process_time() < until:
                pass
            return state.legal_moves[0]
        """,
    )
    sh("run litterer.py random --rounds 16 --seed 1 --workers 1 --move-time 30 --out run")
    assert faults_of(sh.matches("run"), "litterer") == []
    files = 100 * (sh.folder / "run/logs/litterer.log").read_text().count("littered")
    assert files > 1.25 * MOST_SCRATCH_FILES


def test_a_forgotten_alarm_is_an_exception_with_its_line(sh):
    sh.write(
        "alarmed.py",
        """
        import signal

        def ring(*_):
            raise TimeoutError

        def play(state):
            signal.signal(signal.SIGALRM, ring)
            signal.setitimer(signal.ITIMER_REAL, 0.1 * (state.deal == "3 7 2"))
            return state.legal_moves[0]
        """,
    )
    sh.write(
        "dozy.py",
        FIRST.replace(
            "return", "__import__('time').sleep(0.4 * (state.row == (3, 7, 2, 2)))\n    return"
        ),
    )
    sh.write("deals.txt", "3 7 2")
    sh("run alarmed.py dozy.py --deals deals.txt --rounds 1 --out run")
    assert [fault["reason"] for fault in faults_of(sh.matches("run"), "alarmed")] == ["exception"]
    assert "line 5, in ring" in (sh.folder / "run/logs/alarmed.log").read_text()


def test_an_unconfined_bots_child_does_not_hide_its_death(sh):
    sh.write(
        "forker.py",
        """
        import os, time

        def play(state):
            if not os.fork():
                os.setsid()
                time.sleep(2)
            os._exit(3)
        """,
    )
    sh("run forker.py random --rounds 1 --move-time 0.1 --sandbox off")
    assert [fault["reason"] for fault in faults_of(sh.matches(), "forker")] == ["crash"]
