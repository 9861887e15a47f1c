import shutil
import subprocess
import sys

import pytest
from support import ROOT

PEBBLES = "run grabber random --game pebbles --rounds 30 --workers 1"


def edit(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


@pytest.mark.slow
def test_editing_arenas_own_rules_and_bots_strands_no_run(sh, tmp_path_factory):
    sh("run greedy random --rounds 30 --workers 1 --max-time 0.01 --out run")
    edited = tmp_path_factory.mktemp("edited")
    for package, name in ((ROOT / "arena", "arena"), (ROOT / "bots/_house", "arena_house")):
        for file in shutil.copytree(package, edited / name).rglob("*.py"):
            file.write_text(file.read_text() + "# a comment\n")
    sh.env["PYTHONPATH"] = str(edited)
    where = [sys.executable, "-c", "import arena_house as house; print(house.__file__)"]
    assert str(edited) in subprocess.check_output(where, env=sh.env, cwd=sh.folder, text=True)
    sh("resume run --workers 1")
    assert "Reused 30 of 30" in sh("run greedy random --rounds 30 --workers 1 --reuse run").stderr
    edit(edited / "arena_house/greedy.py", "PLAY_VERSION = 1", "PLAY_VERSION = 2")
    assert "Reused 0 of 30" in sh("run greedy random --rounds 30 --workers 1 --reuse run").stderr


@pytest.mark.slow
def test_a_plugin_that_declares_versions_is_known_by_them(sh, plugin):
    game, bot = plugin / "pebbles/game.py", plugin / "pebbles/grabber.py"
    edit(game, 'name = "pebbles"', 'name = "pebbles"; rules_version = 1')
    edit(bot, "GAMES =", "PLAY_VERSION = 1\nGAMES =")
    sh(f"{PEBBLES} --max-time 0.01 --out run")
    edit(game, "Take one", "Pick up one")
    edit(bot, "def play", "# a comment\ndef play")
    sh("resume run --workers 1 --max-time 0.01")
    edit(game, "rules_version = 1", "rules_version = 20")  # a new size, or old bytecode may do
    edit(bot, "PLAY_VERSION = 1", "PLAY_VERSION = 2")
    assert "the game pebbles, the bot grabber changed" in sh.refusal(
        "resume run --workers 1", status=1
    )


@pytest.mark.slow
def test_a_plugin_does_not_inherit_a_version(sh, plugin):
    game = plugin / "pebbles/game.py"
    game.write_text(
        "import arena\nclass Pebbles(type(arena.load_game('playoff'))):\n    name = 'pebbles'\n"
    )
    sh(f"{PEBBLES} --max-time 0.01 --out run")
    edit(game, "import arena", "import arena  # changed")
    assert "the game pebbles" in sh.refusal("resume run --workers 1", status=1)


@pytest.mark.slow
def test_another_numpy_earns_one_line(sh, tmp_path_factory):
    other = tmp_path_factory.mktemp("other")
    sh("run random greedy --rounds 3 --workers 1 --max-time 0.01 --out run")
    assert "NumPy" not in sh("run random greedy --rounds 1 --reuse run").stderr
    sh.write(other / "numpy-0.9.dist-info/METADATA", "Name: numpy\nVersion: 0.9\n")
    sh.env["PYTHONPATH"] = str(other)
    for command in (
        "run random greedy --rounds 3 --workers 1 --reuse run",
        "resume run --workers 1",
    ):
        [line] = [line for line in sh(command).stderr.splitlines() if "NumPy" in line]
        assert "(this is 0.9)" in line and "Python" not in line
