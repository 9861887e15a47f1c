"""The commands and the library read a folder alike."""

import pytest
from support import FIRST

import arena
from arena.testing import check_bot


@pytest.fixture
def folder(sh, monkeypatch):
    sh.write("arena.toml", 'game = "playoff-match"\nmove_time = 0.25\n')
    monkeypatch.chdir(sh.write("first.py", FIRST).parent)


@pytest.mark.usefixtures("folder")
def test_the_library_plays_what_the_commands_play(sh):
    sh("run first.py depth=2=random --rounds 2 --seed 1 --workers 1 --out typed")
    run = arena.run({"first": "first.py", "depth=2": "random"}, rounds=2, seed=1, workers=1)
    assert list(run.matches()) == sh.matches("typed")
    assert run.report()["limits"] == sh.report("typed")["limits"]
    duel = arena.duel("first.py", "random", max_matches=2, workers=1)
    assert (list(duel.games), duel.report()["limits"]["move_time"]) == (["playoff-match"], 0.25)
    check_bot(sh.write("picky.py", FIRST + "GAMES = ['playoff-match']\n"))


@pytest.mark.usefixtures("folder")
def test_what_a_script_states_stands():
    run = arena.run(["first.py", "random"], games="playoff", rounds=1, move_time=1.0, workers=1)
    assert (list(run.games), run.report()["limits"]["move_time"]) == (["playoff"], 1)


@pytest.mark.usefixtures("folder")
def test_solve_takes_the_folders_game(sh):
    assert "not a deal of playoff-match" in sh.refusal("solve", "3 7")
    assert "not a deal of playoff:" in sh.refusal("solve --game playoff", "3 7")
