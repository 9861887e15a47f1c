"""`arena.rl` in other processes: without its extra, beside a plug-in, and in confined bots."""

import re
import subprocess
import sys

import pytest
from support import CONFINED, ROOT, needs

FILE = re.compile(r"^```\w+\n((?:#|//) ([\w/]+\.\w+)\n.*?)^```$", re.DOTALL | re.MULTILINE)
REFUSALS = """
    for attempt in ({}):
        try:
            attempt()
        except arena.ArenaError as error:
            print(error)
"""


def python(sh, *arguments):
    done = subprocess.run(
        [sys.executable, *arguments], cwd=sh.folder, env=sh.env, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()


def refusals(sh, setup, *calls):
    attempts = REFUSALS.format(", ".join(f"lambda: {call}" for call in calls))
    return python(sh, sh.write("script.py", f"    import arena, sys\n    {setup}{attempts}"))


def save_examples(sh, page):
    text = (ROOT / "docs" / page).read_text()
    for source, name in FILE.findall(text):
        sh.write(name, source)
    return text


def test_nothing_is_imported_until_it_is_needed(sh):
    loaded = "print(sorted({'numpy', 'gymnasium', 'pettingzoo'} & sys.modules.keys()))"
    lines = python(sh, "-c", f"import arena, sys; {loaded}; arena.rl.observe; {loaded}")
    assert lines == ["[]", "['numpy']"]


def test_without_the_extra_the_error_says_what_to_type(sh):
    setup = "sys.modules['gymnasium'] = sys.modules['pettingzoo'] = None"
    lines = refusals(sh, setup, "arena.rl.env('playoff')", "arena.rl.gym('playoff', 'random')")
    assert [line.endswith("pip install '.[rl]'") for line in lines] == [True, True]


@pytest.mark.usefixtures("plugin")
def test_a_plug_in_is_refused(sh):
    pytest.importorskip("pettingzoo")
    setup = "import random; game = arena.load_game('pebbles')"
    calls = ["arena.rl.env(game)", "arena.rl.gym('pebbles', 'random')"]
    calls.append("arena.rl.observe(game.start(game.random_deal(random)))")
    assert ["'pebbles' is a plug-in" in line for line in refusals(sh, setup, *calls)] == [True] * 3


@pytest.mark.parametrize(("module", "game"), [("arena", "playoff"), ("arena.rl", "combination")])
def test_a_confined_bot_can_use_the_encoding(sh, module, game):
    source = f"""
        import {module}

        def play(state):
            assert arena.rl.observe(state)[1] == 1
            return arena.rl.move(state, arena.rl.mask(state).argmax())
    """
    sh.write("mine.py", source)
    sh(f"run mine.py random --game {game} --rounds 2 --workers 1 {CONFINED}")
    assert [match["faults"] for match in sh.matches()] == [[], []]


@pytest.mark.slow
def test_the_manuals_learner_learns(sh):
    pytest.importorskip("pettingzoo")
    save_examples(sh, "learning.md")
    sh.env["OPENBLAS_NUM_THREADS"] = "1"
    python(sh, "train.py", "40")
    sh(f"run learner random --game combination --rounds 20 --seed 1 --workers 1 {CONFINED}")
    row = sh.ranking()["learner"]
    assert row["wins"] >= 18 and not row["forfeits"]


@needs("gcc")
@pytest.mark.slow
def test_the_manuals_fast_bots_play_as_the_plain_one_does(sh):
    """Numba and ONNX Runtime are too heavy to install for tests, so a benchmark runs those."""
    for command in re.findall(r"^(?:cp|gcc) .*", save_examples(sh, "fast-bots.md"), re.MULTILINE):
        subprocess.run(command.split(), cwd=sh.folder, check=True)
    played = []
    for number, bot in enumerate(("plain.py", "table.py", "with_c", "program")):
        options = f"--game combination-piles --rounds 2 --seed 1 --move-time 20 {CONFINED}"
        sh(f"run mine={bot} greedy {options} --out run-{number}")
        played.append(sh.matches(f"run-{number}"))
    assert played == [played[0]] * 4 and not any(match["faults"] for match in played[0])
