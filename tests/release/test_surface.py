"""Whatever a release's manual shows still works: names, arguments, flags, routes and pickles."""

import json
import pickle

import pytest
from release import surface
from support import COMBINATIONS, DATA, GAMES, needs_core

RELEASES = sorted(path.name for path in DATA.glob("release-*"))


def recorded(name, release=RELEASES[-1]):
    return json.loads((DATA / release / f"{name}.json").read_text())


def test_no_name_or_member_is_gone():
    assert set(recorded("names")) <= set(surface.names())
    now = surface.members()
    for name, then in recorded("members").items():
        assert set(then) <= set(now[name]), name


def test_each_function_takes_what_it_took():
    functions = surface.functions()
    for name, then in recorded("functions").items():
        now = functions[name]
        by_place = [parameter for parameter in then if parameter[1] != "KEYWORD_ONLY"]
        assert now[: len(by_place)] == by_place, name
        assert [parameter for parameter in then if parameter not in now] == [], name
        assert [added for added in now if added not in then and added[2] is None] == [], name


def test_each_command_takes_what_it_took():
    now = surface.commands()
    for command, flags in recorded("commands").items():
        for flag, choices in flags.items():
            assert set(choices) <= set(now[command][flag]), (command, flag)


def test_no_route_or_setting_is_gone():
    assert set(recorded("routes")) <= set(surface.routes())
    assert set(recorded("settings")) <= set(surface.settings())


@needs_core
@pytest.mark.slow
@pytest.mark.parametrize("game", COMBINATIONS)
def test_expert_plays_as_it_did(game):
    assert surface.expert_moves(game) == recorded("expert")[game]


@pytest.mark.parametrize("release", RELEASES)
@pytest.mark.parametrize("game", GAMES)
def test_states_show_what_they_showed_and_their_pickles_load(release, game):
    states, moves = pickle.loads((DATA / release / "states.pickle").read_bytes())
    made_now, shown = list(surface.sample_states(game)), recorded("states", "release-1")[game]
    assert states[game] == made_now
    assert list(map(hash, states[game])) == list(map(hash, made_now))
    assert moves[game] == [state.legal_moves for state in made_now]
    for then, loaded, made in zip(shown, states[game], made_now, strict=True):
        assert then.items() <= surface.views(loaded).items()
        assert then.items() <= surface.views(made).items()
