import re
import subprocess
import sys

import pytest
from support import FIRST, LAST, RANDOM, ROOT, Shell, zipped

pytestmark = pytest.mark.xdist_group("tools")


def test_each_starter_passes_its_check(sh):
    for game in ("playoff-match", "combination", "all"):
        sh("new", f"mine/My {game}", "--game", game)
    lines = sh("check mine").stdout.splitlines()
    passes = [line for line in lines if line.startswith("pass ")]
    assert len(passes) == 1 + 1 + 7 and all("slowest move" in line for line in passes)
    assert "already exists" in sh.refusal("new", "mine/My all", status=1)


@pytest.mark.slow
def test_the_starters_are_typed_and_an_editor_knows_each_state(sh):
    pytest.importorskip("mypy")
    for game in ("playoff", "combination", "all"):
        sh(f"new my_{game} --game {game}")
    sh.write("wrong.py", "import arena\narena.load_game('playoff').start('3 7 2').piles")
    env = sh.env | {"MYPYPATH": str(ROOT)}
    command = [sys.executable, "-m", "mypy", "--strict", "--follow-imports=silent", "."]
    done = subprocess.run(command, cwd=sh.folder, env=env, capture_output=True, text=True)
    assert done.stdout.splitlines()[:-1] == [
        'wrong.py:2: error: "PlayoffState" has no attribute "piles"  [attr-defined]'
    ]


def test_check_tells_of_the_wrong_game_and_of_a_bot_that_will_not_repeat(sh):
    bots = {
        "dice": RANDOM.replace("random.choice", "random.SystemRandom().choice"),
        "memo": RANDOM.replace("random.choice", "rng.choice") + "rng = random.Random(1)\n",
        "fair": RANDOM,
        "other": "def play(state): state.row\n",
    }
    for name, source in bots.items():
        sh.write(f"all/{name}.py", f"GAMES = ['combination']\n{source}")
    sh.write("all/typo.py", f"GAMES = ['playof']\n{FIRST}")
    told = re.split(r"(?m)^\w+ (?:passed|failed)\.$", sh("check all", status=1).stdout)
    dice, fair, memo, other, typo, _ = told
    assert "under the same seed" in dice and "after other matches" in memo and "Warn" not in fair
    assert 'GAMES = ["playoff*"]' in other and "Did you mean 'playoff'?" in typo


def test_submit_reports_on_each_and_replaces_only_when_told(sh):
    sh.write("inbox/ann.py", FIRST)
    sh.write("inbox/bob/bot.py", FIRST)
    sh.write("inbox/cy.py", "def play(state): pass")
    sh.write("inbox/dee.py.txt", FIRST)
    ann, bob, cy, dee, total = sh("submit inbox --game playoff", status=1).stdout.splitlines()
    assert ann.startswith("Entered ann") and "ann.py (Python)" in ann and "Entered bob" in bob
    assert cy.startswith("Refused cy") and "play returned None" in cy
    assert dee.startswith("Skipped inbox/dee") and total == "2 entered, 2 not."
    assert sorted(path.name for path in (sh.folder / "bots").iterdir()) == ["ann.py", "bob"]

    sh.write("later/bob.py", LAST)
    assert "--replace" in sh.submit("later/bob.py", status=1)[0]["detail"]
    rows = sh.submit("bots/ann.py", "inbox/cy.py", "later/bob.py", "--replace", "--force")
    assert [row["outcome"] for row in rows] == ["unchanged", "entered", "replaced"]
    assert "though it fails" in rows[1]["detail"]
    assert sh.submit("bots/ann.py", status=1)[0]["outcome"] == "unchanged"
    assert {path.name: path.read_text() for path in (sh.folder / "bots").iterdir()} == {
        "ann.py": FIRST,
        "bob.py": LAST,
        "cy.py": "def play(state): pass",
    }


@pytest.mark.slow
def test_submit_accounts_for_every_folder_of_a_platforms_download(sh):
    inner = zipped(sh.folder / "inner.zip", {"work/bot.py": FIRST}).read_bytes()
    sent = {
        "Ann Lee": {"mybot.py": FIRST},
        "Bo": {"hw/README.md": "", "hw/src/bot.py": FIRST},
        "Cy": {"submission.zip": inner},
        "Di": {"main.py": "import helper\n" + FIRST, "helper.py": ""},
        "Ed": {"essay.pdf": ""},
        "Flo": {"v1.py": FIRST, "v2.py": LAST},
    }
    members = {
        f"{name}_123_assignsubmission_file_/{file}": data
        for name, files in sent.items()
        for file, data in files.items()
    }
    text = sh("submit --game playoff", zipped(sh.folder / "class.zip", members), status=1).stdout
    for part in ("essay.pdf, and no .py", "both v1.py and v2.py", "4 entered, 2 not"):
        assert part in text
    sh("run bots --rounds 1")
    assert {bot: row["forfeits"] for bot, row in sh.ranking().items()} == dict.fromkeys(
        list(sent)[:4], 0
    )
    assert sh("submit class.zip --game playoff", status=1).stdout.count("is the same") == 4


@pytest.mark.slow
def test_a_loose_bot_py_does_not_swallow_the_class_in_silence(sh):
    for name in ("bot.py", "ann.py", "bob/bot.py"):
        sh.write(f"class/{name}", FIRST)
    done = sh("submit class --game playoff")
    assert "ann.py and bob look like entries" in done.stderr
    assert "The bot is bot.py, and not ann.py or bob/bot.py." in done.stdout
    assert "look like entries" in sh("run class random --rounds 1").stderr
    assert "Entered one as" in sh("submit one=class --game playoff").stdout
    sh.write("class/bot.py", "import bob.bot\nfrom ann import play")
    done = sh("submit class --game playoff --replace")
    assert "look like entries" not in done.stderr and "and not" not in done.stdout


THINKER = """
    import random
    WORDS = list(set("abcdefgh"))
    SALT = random.randrange(99) + WORDS.index("a")

    def play(state):
        print("thinking")
        return state.legal_moves[(SALT + random.randrange(99)) % len(state.legal_moves)]
"""


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    sh = Shell(tmp_path_factory.mktemp("debug"))
    sh.write("mine.py", FIRST)
    sh.write("broken.py", "def play(state): pass")
    sh.write("shaky.py", "def play(s):\n    return s.legal_moves[99 * (s.deal == '3 7 2')]")
    sh.write("deals.txt", "3 7 2")
    sh("run mine.py broken.py shaky.py greedy --gauntlet greedy --deals deals.txt --seed 1")
    return sh


def debug(sh, bot, subject, ask=Shell.__call__, **options):
    match = next(match.match for match in sh.matches() if bot in match.players)
    return ask(sh, f"replay --match {match} --debug {subject}", **options)


def test_debug_repeats_a_match_and_shows_where_a_newer_file_differs(sh):
    sh.write("mine.py", THINKER)
    sh("run mine.py greedy --game combination --rounds 2")
    done = sh("replay --match 2 --debug mine")
    assert "unconfined" in done.stderr.splitlines()[0]
    assert "thinking" in done.stdout and "are the same as in the match" in done.stdout
    assert "DIFFERS" in sh("replay --match 2 --debug", sh.write("newer.py", FIRST)).stdout


@pytest.mark.slow
def test_the_debugger_can_be_left(played):
    played.write("stops.py", FIRST.replace("return", "answer = 42\n    breakpoint()\n    return"))
    assert "(Pdb) 42" in debug(played, "mine", "stops.py", input="p answer\nq\n").stdout


@pytest.mark.slow
def test_debug_says_why_it_has_nothing_to_show(played):
    assert "failed its trials" in debug(played, "broken", "broken", Shell.refusal, status=1)
    assert "Name one of them" in debug(played, "mine", "random", Shell.refusal)
    match = next(match.match for match in played.matches() if "broken" in match.players)
    assert "No move was played" in played("replay --match", match).stdout


def test_debug_reaches_the_position_of_a_forfeit(played):
    text = debug(played, "shaky", "shaky", status=1).stdout
    assert "Hand 1, move" in text and "IndexError" in text and "debug.py" not in text
