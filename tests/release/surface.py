"""What a script can see of the installed Arena. The same code describes a release and today."""

import inspect
import json
import random
import re
from random import Random

import typer
from typer.testing import CliRunner

import arena
from arena.cli import app

FLAG = re.compile(r"^  (?:-h, )?(--[\w-]+)(?: [<[]([\w|-]+\|[\w-]+))?", re.M)


def public(thing):
    return sorted(name for name in dir(thing) if not name.startswith("_"))


def _self_by_any_means(parameter):
    """A compiled method takes `self` by place alone, which no caller can tell."""
    is_self = parameter.name == "self"
    return parameter.replace(kind=parameter.POSITIONAL_OR_KEYWORD) if is_self else parameter


def parameters(function):
    """Each parameter's name, kind and default."""
    return [
        [each.name, each.kind.name, None if each.default is each.empty else repr(each.default)]
        for each in map(_self_by_any_means, inspect.signature(function).parameters.values())
    ]


def names():
    found = {name: getattr(arena, name) for name in arena.__all__}
    found |= {f"testing.{name}": getattr(arena.testing, name) for name in arena.testing.__all__}
    found |= {f"rl.{name}": getattr(arena.rl, name) for name in arena.rl.__all__}
    return found


def functions():
    found = {name: value for name, value in names().items() if inspect.isfunction(value)}
    for name in ("Run", "PlayoffState", "CombinationState"):
        methods = inspect.getmembers(getattr(arena, name), inspect.isroutine)
        found |= {f"{name}.{method}": value for method, value in methods if method[0] != "_"}
    return {name: parameters(function) for name, function in found.items()}


def members():
    found = {name: value for name, value in names().items() if inspect.isclass(value)}
    found |= {name: arena.load_game(name) for name in arena.game_names()}
    return {name: public(value) for name, value in found.items()}


def typed_commands(command=None, words=()):
    """Each command and group, by the words that follow `arena`."""
    command = command or typer.main.get_command(app)
    found = {" ".join(words): command}
    for name, inner in getattr(command, "commands", {}).items():
        found |= typed_commands(inner, (*words, name))
    return found


def commands():
    """Each one's flags, with their choices, as its help lists them."""
    found = {}
    for name in typed_commands():
        flags = FLAG.findall(CliRunner().invoke(app, [*name.split(), "--help"]).output)
        found[name] = {flag: sorted(filter(None, each.split("|"))) for flag, each in flags}
    return found


def routes():
    from arena.server.app import ROUTERS

    every = [route for router in ROUTERS for route in router.routes]
    return sorted(f"{method} {route.path}" for route in every for method in route.methods)


def settings():
    from arena.contest.settings import KINDS

    return sorted(KINDS)


def expert_moves(name):
    play, states = arena.load_bot("expert"), list(sample_states(name))[:9]
    random.seed(1)
    return [str(play(state)) for state in states if not state.is_over]


def sample_states(name):
    """Every third position of a seeded match, and the end of each hand."""
    game, rng = arena.load_game(name), Random(7)
    state = game.start(game.random_deal(rng))
    while True:
        if state.is_over or len(state.history) % 3 == 0:
            yield state
        if not state.is_over:
            state = state.apply(rng.choice(state.legal_moves))
        elif state.hand_number == 1:
            state = state.second_hand()
        else:
            return


def views(state):
    """Everything that a state shows, as text."""
    values = {name: getattr(state, name) for name in public(state)}
    seen = {name: repr(value) for name, value in values.items() if not callable(value)}
    seen |= {"str": str(state), "repr": repr(state), "position_key": repr(state.position_key())}
    for move in state.legal_moves[:2]:
        reason = state.reason(move)
        seen[f"reason {move}"] = json.dumps([reason.places, reason.words])
        seen[f"after {move}"] = str(state.apply(move))
    return seen
