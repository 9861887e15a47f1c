"""A fix names the real cause."""

import sqlite3

import pytest
from checking import check_all
from support import FIRST, needs_full_sandbox

from arena.authoring.hints import fix_for
from arena.botside.private_copy import COPIED_AT_ONCE
from arena.entries.candidate import Candidate
from arena.sandbox.limits import Fault, Limits, Slip

pytestmark = pytest.mark.xdist_group("hints")

CLASSES = "class Base:\n    def play(self, state): pass\nclass Mine(Base): pass"
SPIN = "def spin():\n    while True: pass\n"
# The main file's source, the files beside it, and what the fix says.
SLIPS = {
    "lone helper": ("import scoring", ["scoring.py"], "scoring.py was left behind"),
    "lone data": ("open('data/w.txt')", ["data/w.txt"], "data was left behind"),
    "lone relative": ("from . import scoring", ["scoring.py"], "the whole package"),
    "never sent": ("import card_utils", [], "card_utils.py is not in your entry"),
    "own package": ("import club.gone", ["club/x.py"], "gone.py is not in your entry"),
    "neighbour": ("from .gone import x", [], "gone.py is not in your entry"),
    "module's case": ("import scoring", ["Scoring.py"], "called Scoring, not scoring"),
    "deeper module": ("import scoring", ["code2/scoring.py"], "Import it as code2.scoring"),
    "windows module": ("import msvcrt", [], "no msvcrt on this system"),
    "colab": ("from google.colab import drive", [], "belongs to the notebook"),
    "part of a package": ("import numpy.gone", [], "The installed numpy has no numpy.gone"),
    "own arena": ("from arena import SIZE", ["arena.py"], "arena.py has the same name as Arena"),
    "own arena package": ("import arena.x", ["arena/__init__.py"], "same name as Arena"),
    "own random": ("import random\nrandom.mine", ["random.py"], "random.py has the same name"),
    "file's case": ("open('data/w.txt')", ["Data/W.txt"], "called Data/W.txt, not data/w.txt"),
    "numpy's file": ("import numpy\nnumpy.loadtxt('w.txt')", ["W.txt"], "called W.txt"),
    "deeper file": ("open('w.txt')", ["data/w.txt"], 'Open the file by "data/w.txt"'),
    "backslash": (r"open('data\new.txt')", ["data/new.txt"], "Only Windows reads a backslash"),
    "drive": (r"open('C:\\Users\\me\\w.txt')", ["w.txt"], 'computer. Open the file by "w.txt"'),
    "absolute": ("open('/no/such/w.txt')", [], "only on your own computer"),
    "dotfile": ("open('.' + 'keys')", [".keys"], "begins with a dot"),
    "no file": ("open('w.txt')", [], "w.txt is not in your entry"),
    "pickle": ("import pickle\npickle.loads(b'c__main__\\nNet\\n.')", [], "the class Net"),
    "processes": ("import multiprocessing\nmultiprocessing.Pool(1)", [], "ThreadPoolExecutor"),
    "class": (CLASSES, [], "play = Mine().play"),
    "no play": ("def move(state): pass", [], "def play(state):"),
    "no argument": ("def play(): pass", [], "exactly one argument"),
    "two arguments": ("def play(self, state): pass", [], "exactly one argument"),
    "async": ("async def play(state): pass", [], "remove 'async'"),
    "none": ("def play(state): state.legal_moves[0]", [], "play returned None"),
    "index": ("def play(state): return 99", [], "not its index"),
    "mutation": ("def play(state): state.hands[0].remove(1)", [], "cannot be changed"),
    "assignment": ("def play(state): state.player = 1", [], "cannot be changed"),
    "input": ("def play(state): return input('move?')", [], "cannot use input()"),
    "this game": ("def play(state): state.legal_moves[0].position", [], '["combination*"]'),
    "syntax": ("def play(state)\n    pass", [], "line 1"),
    "spelling": ("def play(state): state.hands[0][0].color", [], "spells it colour"),
    "own call": (FIRST + "play(state)", [], "Remove the call"),
    "own test": (FIRST + "raise SystemExit", [], "Put test code under"),
    "long games": ("GAMES = ['[' * 20_000]\n" + FIRST, [], "at most 100 names"),
}
OTHERS = {
    "sound": {"bot.py": FIRST},
    "failing": {"bot.py": "def helper():\n    [][0]\ndef play(s):\n    print('hmm')\n    helper()"},
    "renamed": {"bot.py": "import skimage"},
    "database": {
        "bot.py": "import sqlite3\nsqlite3.connect('db').execute('create table t(a)')",
        "db": "",
    },
    "compiling": {
        "bot.py": "import numba\nplay = lambda s: numba.spin()",
        "numba/__init__.py": SPIN,
    },
    "compiled": {"bot.py": f"import numba\n{SPIN}play = lambda s: spin()", "numba/__init__.py": ""},
}
HEARD = []


@pytest.fixture(scope="module")
def checked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hints")
    entries = {
        name: {"bot.py": source} | dict.fromkeys(files, "")
        for name, (source, files, _) in SLIPS.items()
    }
    large = sqlite3.connect(":memory:")
    large.execute("create table filler as select zeroblob(?)", [COPIED_AT_ONCE])
    OTHERS["database"]["db"] = large.serialize()
    large.close()
    lone = [name for name in entries if name.startswith("lone")]
    return check_all(
        folder,
        entries | OTHERS,
        lone,
        Limits(move_time=0.1),
        progress=lambda *counts: HEARD.append(counts),
    )


@pytest.mark.parametrize(
    "slip",
    [pytest.param(slip, marks=[needs_full_sandbox] * (slip == "processes")) for slip in SLIPS],
)
def test_the_fix_names_the_cause(checked, slip):
    line = checked[slip].first_problem()
    assert SLIPS[slip][2] in line and "pip install" not in line
    assert SLIPS[slip][2] in "\n".join(checked[slip].lines())


def test_a_package_is_installed_by_its_own_name(checked):
    assert checked["renamed"].first_problem().endswith("pip install scikit-image")


@needs_full_sandbox
def test_a_large_database_says_how_to_write_to_it(checked):
    assert "?mode=rw" in checked["database"].first_problem()


def test_a_sound_bot_has_no_problem(checked):
    assert checked["sound"].first_problem() == ""


def test_numba_is_blamed_only_for_time_spent_in_it(checked, sh):
    assert "Compile while loading" in checked["compiling"].first_problem()
    assert "Search less deeply" in checked["compiled"].first_problem()
    late = Fault("timeout", "too late", slip=Slip.TOO_SLOW)
    bot = Candidate("late", "late.py", sh.write("late.py", "from numba import njit"))
    assert "Compile while loading" in fix_for(late, bot)


def test_a_failure_shows_the_position_the_moves_and_the_bots_own_traceback(checked):
    text = "\n".join(checked["failing"].lines())
    for part in ("to move", "Legal moves: ", '"bot.py", line 2, in helper', "IndexError", "hmm"):
        assert part in text
    assert "arena/" not in text


def test_progress_counts_each_bot_once_however_it_ends(checked):
    assert [(number + 1, len(checked)) for number in range(len(checked))] == HEARD
