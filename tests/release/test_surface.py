"""Every name, argument, flag and pickle of a release still works."""

import json
import pickle

import pytest
from release import surface
from support import DATA, GAMES

RELEASE = DATA / "release-1"


def recorded(name):
    return json.loads((RELEASE / f"{name}.json").read_text())


def test_no_name_or_member_is_gone():
    assert set(recorded("names")) <= set(surface.names())
    now = surface.members()
    assert {name: set(then) - set(now[name]) for name, then in recorded("members").items()} == {
        name: set() for name in recorded("members")
    }


@pytest.mark.parametrize("name", recorded("functions"))
def test_a_function_takes_what_it_took(name):
    then, now = recorded("functions")[name], surface.functions()[name]
    by_place = [parameter for parameter in then if parameter[1] != "KEYWORD_ONLY"]
    assert now[: len(by_place)] == by_place
    assert [parameter for parameter in then if parameter not in now] == []
    assert [added for added in now if added not in then and added[2] is None] == []


@pytest.mark.parametrize("command", recorded("commands"))
def test_a_command_takes_what_it_took(command):
    now = surface.flags(*command.split())
    for flag, choices in recorded("commands")[command].items():
        assert set(choices) <= set(now[flag])


@pytest.mark.parametrize("game", GAMES)
def test_states_show_what_they_showed_and_their_pickles_load(game):
    states, moves = pickle.loads((RELEASE / "states.pickle").read_bytes())
    made_now = list(surface.sample_states(game))
    assert states[game] == made_now
    assert list(map(hash, states[game])) == list(map(hash, made_now))
    assert moves[game] == [state.legal_moves for state in made_now]
    for then, loaded, made in zip(recorded("states")[game], states[game], made_now, strict=True):
        assert then.items() <= surface.views(loaded).items()
        assert then.items() <= surface.views(made).items()
