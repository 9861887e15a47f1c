"""With the core and without it, in real processes."""

import json
import shutil
import subprocess
import sys
from random import Random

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
        state.apply(99) if random.random() < 0.5 else state.colour
    return next(iter(children)).history[-1]
"""
# When it fails, none of its own code is running.
ODD = """
import random

class Unspeakable:
    __str__ = lambda self: 1

def play(state):
    return Unspeakable() if random.random() < 0.02 else state.legal_moves[0]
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


@pytest.mark.slow
def test_a_seed_gives_one_export_and_bots_follow_their_referee(sh):
    sh.write("nosy.py", NOSY)
    sh.write("odd.py", ODD)
    for way, pure in (("core", "0"), ("pure", "1")):
        sh.env["ARENA_PURE"] = pure
        sh(f"run nosy.py odd.py --game all --rounds 3 --seed 1 --out {way}")
        assert set((sh.folder / way / "logs/nosy.log").read_text().split("\n")[:3]) == {
            str(way == "core")
        }
    assert sh.matches("core") == sh.matches("pure")
    assert {fault.bot for match in sh.matches("core") for fault in match.faults} == {"nosy", "odd"}
    assert "serve.py" not in (sh.folder / "core/logs/nosy.log").read_text()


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


def test_a_compiled_class_that_was_never_set_up_crashes_nothing():
    from arena.games.combination.endgame import Search
    from arena.referee.python_player import PythonPlayer

    game = arena.load_game("combination")
    with pytest.raises(AttributeError):
        Search.__new__(Search).gain(game.start(game.random_deal(Random(1))), 0)
    with pytest.raises(AttributeError):
        PythonPlayer.__new__(PythonPlayer).timing()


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
