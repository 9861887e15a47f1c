import json

import numpy
import pytest
from support import DATA

import arena
from arena.store.database import Database


def test_numpy_numbers_game_objects_and_names_with_an_equals_sign_serve(tmp_path):
    game, two = arena.load_game("playoff-match"), numpy.int64(2)
    bots = {"depth=2": "greedy", "depth=3": "greedy"}
    run = arena.run(bots, games=game, rounds=two, seed=two, workers=1, out=tmp_path)
    assert (run.seed, len(run.matches()), len(run.ranking(game))) == (2, 2, 2)
    assert run.matches()[0].players == list(bots)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"bots": [print, "random"]}, "Save it in a file"),
        ({"bots": {"mine": print}}, "Save it in a file"),
        ({"bots": []}, "at least two bots"),
        ({"bots": {}}, "at least two bots"),
        ({"rounds": "2"}, "rounds must be a whole number, not '2'"),
        ({"deals": ["3 7 2"]}, "path of a file"),
    ],
)
def test_a_wrong_argument_says_what_is_wanted(tmp_path, arguments, message):
    with pytest.raises(arena.ArenaError, match=message):
        arena.run(**arguments, out=tmp_path / "run")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("run", ["first-round/cut", "gauntlet/whole"], ids=["gaps", "whole"])
def test_a_match_is_read_by_its_place_without_reading_those_before(run, monkeypatch):
    matches = arena.open_run(DATA / "release-1/runs" / run).matches()
    listed, spans = list(matches), []
    records = Database.records
    monkeypatch.setattr(
        Database, "records", lambda *given: spans.append(given[1:]) or records(*given)
    )
    assert (matches[3], matches[-1], matches[4:1:-2]) == (listed[3], listed[-1], listed[4:1:-2])
    assert [last - first for first, last in spans] == [0] * 4
    with pytest.raises(IndexError):
        matches[len(listed)]


def test_a_duel_from_the_library_is_the_commands(sh, monkeypatch):
    monkeypatch.chdir(sh.folder)
    run = arena.duel("perfect", "random", seed=1, elo1=100, workers=1)
    told = json.loads(
        sh("duel perfect random --seed 1 --elo1 100 --workers 1 --format json").stdout
    )
    assert run.report()["duel"] | {"seed": 1} == told and told["verdict"] == "stronger"
    with pytest.raises(ValueError, match="one rule set"):
        arena.duel("greedy", "random", game="all")


def test_an_installed_bot_can_be_called():
    assert arena.load_bot("perfect")(arena.load_game("playoff").start("3 7 2")) == 2
    with pytest.raises(ValueError, match="Did you mean 'minimax'"):
        arena.load_bot("minmax")
