"""With the core and without it, in real processes."""

import json
import shutil
import subprocess
import sys

import pytest
from support import ROOT, needs_core

import arena

pytestmark = needs_core
NOSY = """
import pickle, random, arena

def play(state):
    print(arena.compiled)
    children = {pickle.loads(pickle.dumps(state.apply(move))) for move in state.legal_moves}
    if random.random() < 0.01:
        state.apply(1, 2) if random.random() < 0.5 else state.colour
    return next(iter(children)).history[-1]
"""
SEARCHES = """
import json, pickle, random, sys, arena
from arena.games.solver import EndgameSolver
from arena_house import expert

seen = []
for name in expert.GAMES:
    random.seed(1)
    state = arena.load_game(name).start(arena.load_game(name).random_deal(random))
    while not state.is_over:
        if sum(map(len, state.hands)) <= 8:
            for is_plain in (True, False):
                solver = EndgameSolver(state.game, 10**7, is_plain=is_plain)
                seen.append([str(solver.values(state, False)), solver.searched])
        state = state.apply(expert.choose(state, 200))
    seen.append(repr(state))
    if len(sys.argv) > 1:
        assert pickle.load(open(name, "rb")) == state
    pickle.dump(state, open(name, "wb"))
print(json.dumps(seen))
"""


def python(sh, *arguments, **variables):
    command, env = [sys.executable, *arguments], sh.env | variables
    return subprocess.check_output(command, cwd=sh.folder, env=env, text=True)


def test_a_seed_gives_one_export_and_bots_follow_their_referee(sh):
    sh.write("nosy.py", NOSY)
    for way, pure in (("core", "0"), ("pure", "1")):
        sh.env["ARENA_PURE"] = pure
        sh(f"run nosy.py greedy --game all --rounds 3 --seed 1 --out {way}")
        assert set((sh.folder / way / "logs/nosy.log").read_text().split("\n")[:3]) == {
            str(way == "core")
        }
    assert sh.matches("core") == sh.matches("pure")
    assert any(match.faults for match in sh.matches("core"))


def test_the_solver_counts_alike_the_expert_plays_alike_and_pickles_cross(sh):
    first = json.loads(python(sh, "-c", SEARCHES))
    assert json.loads(python(sh, "-c", SEARCHES, "load", ARENA_PURE="1")) == first
    assert json.loads(python(sh, "-c", SEARCHES, "load")) == first


def test_the_version_says_which_and_the_expert_asks_for_time(sh):
    assert "With the compiled core" in sh("--version").stdout
    assert "expert needs" not in sh("check expert --game playoff", status=1).stderr
    sh.env["ARENA_PURE"] = "1"
    assert "In pure Python: ARENA_PURE is set" in sh("--version").stdout
    assert "expert needs the compiled core" in sh("check expert --game playoff", status=1).stderr


def test_an_edit_is_never_hidden_by_an_older_build(sh):
    copy = shutil.copytree(arena.__path__[0], sh.folder / "arena")
    look = "import arena, arena.sandbox.clock as c; print(arena.compiled, hasattr(c, 'EDITED'))"
    assert python(sh, "-c", look) == "True False\n"
    with (copy / "sandbox/clock.py").open("a") as source:
        source.write("EDITED = 1\n")
    assert python(sh, "-c", look) == "False True\n"


def test_a_cluster_takes_arena_for_the_same_with_any_build_or_none(sh):
    look = "from arena.entries.packages import fingerprint; print(fingerprint('arena'))"
    installed = python(sh, "-P", "-c", look)
    shutil.copytree(arena.__path__[0], sh.folder / "arena", ignore=shutil.ignore_patterns("*.so"))
    assert python(sh, "-c", look) == installed


@pytest.mark.slow
def test_it_installs_with_no_compiler(sh):
    source, site = sh.folder / "source", sh.folder / "site"
    ignored = shutil.ignore_patterns(".*", "build", "tests", "*.so", "*.pyd")
    shutil.copytree(ROOT, source, ignore=ignored)
    install = "-m pip install -q --no-index --no-deps --no-build-isolation --target"
    python(sh, *install.split(), site, source, CC=str(sh.folder / "no-compiler"))
    told = python(sh, "-m", "arena", "--version", PYTHONPATH=str(site))
    assert "the core was not built" in told
    assert "greedy" in python(sh, "-m", "arena", "run", "greedy", "random", PYTHONPATH=str(site))
