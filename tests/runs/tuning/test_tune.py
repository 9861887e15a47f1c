"""`arena tune`, with real bots."""

import json
import shutil
import signal

import pytest
from support import Shell, all_gone, wait_for

from arena.system import locked

pytestmark = pytest.mark.xdist_group("tune")  # they share one whole tune

PLANTED = """
import random
import arena

AIM = arena.param("aim", 0.1, low=0, high=1)
WORD = arena.param("word", "<b>[red]")

def play(state):
    if random.random() < abs(AIM - 0.7):
        return random.choice(state.legal_moves)
    values = arena.solve(state)
    return max(values, key=values.get)
"""
IDLE = """
import random
import arena

X = arena.param("x", 0.5, low=0, high=1)
N = arena.param("n", 1, low=0, high=9)

def play(state):
    return random.choice(state.legal_moves)
"""
PROGRAM = """\
import sys
for line in sys.stdin:
    keyword, *fields = line.rstrip("\\n").split("\\t")
    if keyword == "param":
        careful = fields[1] == "true"
    if keyword in ("arena", "legal"):
        answer = "ready" if keyword == "arena" else fields[0]
    if keyword == "match":
        blunders = not careful and int(fields[2]) % 4 > 1
    if keyword in ("arena", "go"):
        print("nonsense" if keyword == "go" and blunders else answer, flush=True)
"""
TUNE = "tune bot.py --matches 160 --seed 1"
BRIEF = "tune bot.py --matches 16 --duel-matches 4 --seed 1 --workers 1"


def result(sh, folder):
    return json.loads((sh.folder / folder / "result.json").read_text())


def probes(sh, folder):
    journal = sh.folder / folder / "search.jsonl"
    return journal.read_bytes().splitlines(keepends=True) if journal.exists() else []


@pytest.fixture(autouse=True)
def bot(sh):
    sh.write("bot.py", PLANTED)


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    """A shell in which an uninterrupted tune was played, into `tune`."""
    sh = Shell(tmp_path_factory.mktemp("whole"))
    sh.write("bot.py", PLANTED)
    sh.done = sh(f"{TUNE} --out tune --workers 1 --format json")
    return sh


@pytest.mark.slow
def test_it_finds_a_planted_optimum_and_proves_it(whole):
    found = json.loads(whole.done.stdout)
    assert found == result(whole, "tune")
    assert found["params"] == {"aim": pytest.approx(0.7, abs=0.1), "word": "<b>[red]"}
    assert (found["verdict"], found["matches"], found["held"]) == (
        "gain",
        160,
        {"word": "it is text"},
    )
    assert "After 64 matches: aim=" in whole.done.stderr
    again = whole(
        f"duel tuned=bot.py defaults=bot.py --set tuned.aim={found['params']['aim']} "
        f"--alpha 0.001 --format json --workers 1 --seed {found['duel']['seed']}"
    )
    assert json.loads(again.stdout) == found["duel"]


def test_a_finished_tune_is_shown_again_with_what_to_paste(whole):
    aim = result(whole, "tune")["params"]["aim"]
    shown = whole("resume tune").stdout
    assert f'arena.param("aim", {aim}, low=0, high=1)' in shown
    assert f"--set bot.aim={aim}" in shown and "word=<b>[red] was held" in shown
    [row] = [line.split() for line in shown.splitlines() if line.startswith("aim")]
    assert row[-1][0] == "▂" and row[-1][-1] in "▅▆▇"
    assert "arena resume tune" in whole.refusal("report tune", status=1)
    assert "already holds a tune" in whole.refusal("run random greedy --out tune", status=1)


@pytest.mark.slow
def test_the_page_plots_the_path_and_keeps_text_as_text(whole, browser):
    page = browser.new_page()
    page.goto((whole.folder / "tune/report.html").as_uri())
    assert "word=<b>[red] was held" in page.inner_text("main")
    points = page.get_attribute("polyline.s0", "points").split()
    assert (len(points), points[0]) == (21, "0,90")
    page.click("text=See the duel")
    assert page.inner_text("h1") == "tuned is stronger than defaults"


@pytest.mark.slow
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_tune_that_is_stopped_resumes_to_the_same_result(sh, whole, stop):
    process = sh.start(f"{TUNE} --out tune --workers 1 --format json")
    wait_for(lambda: probes(sh, "tune"))
    family = process.children(recursive=True)
    process.send_signal(stop)
    printed, told = process.communicate()
    wait_for(lambda: all_gone(family))
    if stop == signal.SIGINT:
        assert (process.returncode, json.loads(printed)["verdict"]) == (130, "unfinished")
        assert "To go on: arena resume tune" in told
    sh.write("bot.py", "the tune has a copy of its own")
    sh("resume tune --workers 3")
    assert probes(sh, "tune") == probes(whole, "tune")
    assert result(sh, "tune") == result(whole, "tune")


def test_a_torn_last_line_is_played_again(sh, whole):
    folder = shutil.copytree(whole.folder / "tune", sh.folder / "results/tune")
    (folder / "search.jsonl").write_bytes(b"".join(probes(whole, "tune"))[:-9])
    assert "damaged" not in sh("resume --workers 1").stderr
    assert probes(sh, folder) == probes(whole, "tune")
    assert result(sh, folder) == result(whole, "tune")


@pytest.mark.slow
def test_max_time_stops_either_stage_and_a_damaged_journal_is_played_again(sh, whole):
    shown = sh(f"{TUNE} --max-time 0.001").stdout
    assert "unfinished" in shown and "arena.param" not in shown
    [folder] = (sh.folder / "results").iterdir()
    lines = probes(whole, "tune")
    assert probes(sh, folder) == lines[:1]
    altered = lines[-2].replace(b'"lead": ', b'"lead": 1').replace(b"1-", b"-1")
    (folder / "search.jsonl").write_bytes(b"".join([*lines[:-2], altered, lines[-1][:30]]))
    assert "is damaged" in sh("resume --max-time 0.001").stderr
    assert probes(sh, folder) == lines[:-1]
    (folder / "search.jsonl").write_bytes(b"".join(lines)[:-1])
    sh("resume --max-time 0.001")
    assert probes(sh, folder) == lines and not (folder / "duel").exists()
    sh("resume --max-time 0.001")
    assert (folder / "duel").exists() and result(sh, folder)["verdict"] == "unfinished"
    sh("resume")
    assert result(sh, folder) == result(whole, "tune")


def test_a_tune_that_cannot_be_trusted_is_not_resumed(sh, whole):
    folder = shutil.copytree(whole.folder / "tune", sh.folder / "tune")
    with locked(folder):
        assert "Another process" in sh.refusal("resume tune", status=1)
    sh.write("tune/entries/bot/bot.py", IDLE)
    assert "the bot bot changed" in sh.refusal("resume tune", status=1)
    plan = (folder / "tune.json").read_text()
    for garbled in ("{", plan.replace('"by"', '"bx"'), plan.replace('"seed": 1', '"seed": "1"')):
        (folder / "tune.json").write_text(garbled)
        assert "tune.json is damaged" in sh.refusal("resume tune", status=1)


@pytest.mark.slow
def test_trouble_in_the_duel_says_to_resume_the_tune(sh, whole):
    folder = shutil.copytree(whole.folder / "tune", sh.folder / "tune")
    shutil.rmtree(folder / "duel")
    sh.inject(
        "resume",
        """
        from arena.errors import ArenaError
        from arena.runs.director import Director
        def fail(self):
            raise ArenaError("Trouble.")
        Director.keep_up = fail
        """,
    )
    error = sh.refusal("resume tune --workers 1", status=1)
    assert error.endswith("Trouble. To go on: arena resume tune")


@pytest.mark.slow
def test_with_no_real_gain_it_says_so(sh):
    # The values change the dice and nothing else, so the search wanders.
    sh.write("bot.py", IDLE.replace("random.choice", "random.Random(random.random() + X).choice"))
    shown = sh("tune bot.py --matches 80 --seed 1 --out tune --workers 1").stdout
    found = result(sh, "tune")
    assert found["params"] != found["defaults"]
    assert (found["verdict"], found["duel"]["verdict"]) == ("no-gain", "not-stronger")
    assert "Keep the defaults." in shown and "arena.param" not in shown


def test_luck_cancels_and_the_duel_has_deals_of_its_own(sh):
    sh.write("bot.py", IDLE.replace("    return", "    print(state.deal)\n    return"))
    sh.write("arena.toml", 'game = "playoff-match"\nmove_time = 0.5\n')
    done = sh(f"{BRIEF} --out tune --against random --against greedy --set n=7")
    assert "against random, greedy" in done.stderr and "ended at the defaults" in done.stdout
    found = result(sh, "tune")
    assert (found["verdict"], found["game"]) == ("unchanged", "playoff-match")
    assert [json.loads(line)["lead"] for line in probes(sh, "tune")] == [0, 0]
    assert found["params"] == {"x": 0.5, "n": 7}
    duel = sh.report("tune/duel")
    assert [bot["params"]["n"] for bot in duel["bots"]] == [7, 7]
    assert duel["limits"]["move_time"] == 0.5
    searched, dueled = (
        set((sh.folder / log).read_text().splitlines())
        for log in ("tune/logs/bot.log", "tune/duel/logs/tuned.log")
    )
    assert (len(searched - dueled), len(dueled - searched)) == (4, 4)  # they share only a trial


@pytest.mark.slow
def test_against_an_opponent_it_climbs_and_a_short_duel_proves_nothing(sh):
    shown = sh(f"{TUNE} --against greedy --duel-matches 10 --out tune --workers 1").stdout
    found = result(sh, "tune")
    assert found["params"]["aim"] > 0.4 and found["verdict"] == "undecided"
    assert "No gain was proved" in shown and "arena.param" not in shown


@pytest.mark.parametrize(
    ("trouble", "reason"),
    [
        ("assert X < 0.6", "load"),
        pytest.param(
            "def play(s, play=play):\n    while X >= 0.6: pass\n    return play(s)",
            "timeout",
            marks=pytest.mark.slow,
        ),
    ],
)
def test_the_search_leaves_values_that_forfeit(sh, trouble, reason):
    sh.write("bot.py", f"{IDLE}\n{trouble}\n")
    shown = sh(f"{BRIEF} --out tune --move-time 0.02").stdout
    assert "bot forfeited 16 times, first with x=0.8" in shown and f": {reason}: " in shown
    assert result(sh, "tune")["params"]["x"] < 0.5


@pytest.mark.slow
def test_values_that_cannot_play_are_not_offered(sh, whole):
    aim = result(whole, "tune")["params"]["aim"]
    sh.write("bot.py", f"{PLANTED}\nassert AIM != {aim}\n")
    error = sh.refusal(f"{TUNE} --workers 1", status=1)
    assert f"ended at aim={aim}, with which bot cannot play" in error and "resume" not in error


@pytest.mark.slow
def test_a_program_is_tuned_by_its_recipe(sh):
    sh.write("program/main.py", PROGRAM)
    sh.write("program/bot.toml", 'run = ["python3", "-S", "main.py"]\n[params]\ncareful = false\n')
    shown = sh("tune program --matches 80 --seed 1 --workers 1").stdout
    assert "bot.toml:\n    careful = true\n" in shown and "mostly by forfeits" in shown


@pytest.mark.parametrize(
    ("source", "options", "status", "words"),
    [
        ("def play(state): ...", "", 2, "declares no parameter. Declare one"),
        (PLANTED, "--set aim=0.5", 2, "aim is held, since --set fixes it; word is held"),
        (PLANTED + "GAMES = ['combination']", "", 2, "does not enter playoff"),
        (PLANTED + "play = lambda state: 1 / 0", "", 1, "bot cannot play playoff: ZeroDivision"),
        (PLANTED, "--against gredy", 2, "Did you mean 'greedy'"),
        (PLANTED, "--matches 7", 2, "--matches"),
    ],
)
def test_a_tune_that_is_refused_leaves_nothing(sh, source, options, status, words):
    sh.write("bot.py", source)
    assert words in sh.refusal(f"tune bot.py --out tune --workers 1 {options}", status=status)
    assert not (sh.folder / "tune").exists()
