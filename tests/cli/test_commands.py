import json
import os
import pty
import re
import subprocess
import sys
from random import Random

import pytest
from support import ARENA, FIRST, GAMES, all_gone, wait_for

import arena


def test_version_and_lists(sh):
    assert sh("--version").stdout.startswith(f"arena {arena.__version__}\n")
    assert set(GAMES) <= set(sh("games").stdout.split())
    assert re.search(r"minimax +house +sackson-arena", sh("bots").stdout)


def test_importing_arena_and_its_rules_loads_the_standard_library_alone():
    program = (
        "import sys; before = set(sys.modules); import arena, arena.botside.fork_server;"
        "arena.solve(arena.load_game('playoff').start('3 7 2'));"
        "loaded = {name.split('.')[0] for name in set(sys.modules) - before};"
        "print({name for name in loaded - sys.stdlib_module_names if name[0] != '_'}"
        " - {'cython_runtime'})"  # an empty module, which the core makes
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "{'arena'}\n"


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("run --game playof", "Did you mean 'playoff'?"),
        ("run gredy random", "Did you mean 'greedy'?"),
        ("run random", "at least two bots"),
        ("run perfect random --game combination", "only random enters it"),
        (
            "run perfect random greedy --gauntlet perfect --game combination",
            "perfect does not enter",
        ),
        ("run --rounds 0", "--rounds must be"),
        ("run --rounds 10000000 --game all", "the limit is 100,000,000"),
        ("run " + "random " * 2001, "at most 2,000"),
        ("run --pairing swiss --gauntlet greedy", "each choose who meets whom"),
        ("run --pairing adaptive --deals all", "makes new pairs"),
        ("run --pairing knockout --rounds 1", "from both seats"),
        ("run --workers 0", "--workers must be"),
        ("run --seed -1", "--seed must be"),
        ("run --move-time nan", "--move-time must be"),
        ("run --memory 1", "--memory must be"),
        ("run --max-time soon", "not a duration"),
        ("run --deals nowhere.txt", "Cannot read"),
        ("run --deals all --game combination", "is for PLAY-OFF"),
        ("duel random greedy --elo1 -5", "--elo0 must be below"),
        ("solve 3 7", "three cards"),
        ("solve 3 7 2 --moves 5", "the legal moves are 2, 9"),
        ("play perfect --game combination", "does not play combination"),
    ],
    ids=lambda text: text[:40],
)
def test_wrong_input_gets_one_line_and_leaves_nothing(sh, command, message):
    assert message in sh.refusal(command)
    assert list(sh.folder.glob("results/*")) == []


def test_a_missing_run_is_a_clear_error(sh):
    assert "no run under ./results" in sh.refusal("report", status=1)
    assert "is not a run" in sh.refusal("export nowhere", status=1)


def test_results_go_to_standard_output_and_the_seed_is_shown(sh):
    done = sh("run random greedy --rounds 5")
    assert str(sh.report()["seed"]) in done.stdout
    assert "Playing" in done.stderr and "Playing" not in done.stdout
    assert "\x1b" not in done.stdout + done.stderr


def test_a_terminal_gets_a_progress_bar(sh):
    terminal, far_end = pty.openpty()
    command = [ARENA, "run", "random", "greedy", "--rounds", "1000000", "--max-time", "4"]
    shown = b""
    with subprocess.Popen(
        command, cwd=sh.folder, env=sh.env | {"TERM": "xterm"}, stdout=far_end, stderr=far_end
    ) as run:
        while b"left" not in shown and b"Results" not in shown:
            shown += os.read(terminal, 65_536)
        run.kill()
    os.close(terminal)
    os.close(far_end)
    assert re.search(r"━.* matches, [\d,]+/s, .* left", shown.decode(errors="replace"))


def test_solve_shows_values_and_a_best_line(sh):
    text = sh("solve", "3 7 2").stdout
    assert re.search(r"2 +\+20 +best +3\+7\+2=12", text)
    assert "20 for player 0 and 0 for player 1" in text
    assert "Player 0 to move" in sh("solve 3,7,2 --game playoff-match --moves", "2 4").stdout
    deal = arena.load_game("combination").random_deal(Random(1))
    assert "budget" in sh.refusal("solve --game combination", deal, status=1)


def test_a_person_plays_a_whole_match_with_slips_hints_and_undo(sh):
    sh.write("first.py", "def play(state):\n    return state.legal_moves[0]")
    state, mine = arena.load_game("playoff").start("3 7 2"), []
    while not (state.is_over and state.hand_number == 2):
        state = state.second_hand() if state.is_over else state
        mine += [state.legal_moves[0]] * (state.player == 0)
        state = state.apply(state.legal_moves[0])
    typed = ["undo", "banana", "hint", "9", "undo", *mine]
    text = sh("play first.py --deal", "3 7 2", input="".join(f"{line}\n" for line in typed)).stdout
    for part in (
        "nothing to undo",
        "not a legal move",
        "Hint: 2 is best",
        "Took back",
        "9 (7+2=9)",
        "Hand 2",
    ):
        assert part in text
    totals = [sum(scores) for scores in zip(state.scores, state.earlier_scores, strict=True)]
    assert text.rstrip().endswith("you {}, first {}.".format(*totals))


def test_a_person_can_leave_a_match_of_combination(sh):
    text = sh(
        "play greedy --game combination --second --seed 1", input="hint\nrules\nquit\n"
    ).stdout
    assert text.count("Place any card") == 2
    assert "greedy plays" in text and "minimax would play" in text and "abandoned" in text
    assert "abandoned" in sh("play random").stdout


@pytest.mark.slow
def test_study_is_exact_where_the_game_is_solved(sh):
    study = json.loads(
        sh("study --game playoff --game combination --rounds 4 --format json").stdout
    )
    playoff, combination = study["games"]
    assert playoff["opener_wins"] == pytest.approx(
        {"value": 296 / 990, "low": 296 / 990, "high": 296 / 990, "exact": True}
    )
    assert playoff["draws"]["value"] == 1
    assert playoff["moves"]["value"] == pytest.approx(9.4, abs=0.1)
    assert playoff["choices"]["value"] == pytest.approx(1.57, abs=0.01)
    for name, reference in {"moves": 26.6, "choices": 10.8}.items():
        width = combination[name]["high"] - combination[name]["low"]  # four standard errors
        assert abs(combination[name]["value"] - reference) < width < reference / 10


def test_undo_goes_on_with_a_new_process_if_the_bots_has_died(sh):
    sh.write("mayfly.py", FIRST)
    sh.env["PYTHONUNBUFFERED"] = "1"
    play = sh.start("play mayfly.py --deal 3,7,2", stdin=subprocess.PIPE)
    play.stdin.write("2\n")
    play.stdin.flush()
    while "mayfly plays" not in play.stdout.readline():
        pass
    [server] = play.children()
    [bot] = server.children()
    bot.kill()
    wait_for(lambda: all_gone([bot]))
    text, _ = play.communicate("undo\n9\nquit\n")
    assert play.returncode == 0 and "mayfly plays" in text.partition("You play 9")[2]
