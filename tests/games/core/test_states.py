"""The compiled states against the Python ones, which are the reference."""

import contextlib
import copyreg
import gc
import pickle
import sys
from itertools import pairwise
from random import Random

import pytest
from release.surface import public, views
from support import GAMES, PLAYOFFS, needs_core

import arena
from arena.games.combination import state as combination
from arena.games.display import display_of
from arena.games.playoff import state as playoff

pytestmark = needs_core
JUNK = [
    None,
    -1,
    0,
    1,
    2,
    11,
    2**31,
    2**70,
    1.5,
    "",
    "stop",
    "pass",
    b"",
    b"\xff" * 99,
    (),
    [0],
    {},
]


def in_python(start):
    if isinstance(start, arena.CombinationState):
        return combination.opening(start._start)
    return playoff.opening(start._start, slots(start)["_mine"], slots(start)["_theirs"])


def pairs(name, matches):
    """Each position of some random matches, in both forms."""
    game, rng = arena.load_game(name), Random(1)
    for _ in range(matches):
        pair = (start := game.start(game.random_deal(rng))), in_python(start)
        yield pair
        while not (pair[0].is_over and pair[0].hand_number == 2):
            if pair[0].is_over:
                pair = tuple(state.second_hand() for state in pair)
            else:
                move = rng.choice(pair[1].legal_moves)
                pair = pair[0].apply(rng.choice([move, str(move)])), pair[1].apply(move)
            yield pair


def slots(state):
    return state.__reduce_ex__(2)[2][1]


def outcome(code, state):
    try:
        return repr(eval(code, {"state": state, "arena": arena}))
    except Exception as error:
        return str(error) if isinstance(error, arena.ArenaError) else type(error)


@pytest.mark.parametrize("name", GAMES)
def test_every_position_looks_the_same(name):
    for compiled, reference in pairs(name, 40 if name in PLAYOFFS else 4):
        assert type(compiled) is not type(reference)
        assert public(compiled) == public(reference)
        assert views(compiled) == views(reference)
        assert hash(compiled) == hash(reference)
        assert slots(compiled) == slots(reference)
        assert compiled == pickle.loads(pickle.dumps(compiled))
        assert compiled._turn_lines() == display_of(reference.game).turn_lines(reference)


@pytest.mark.slow
@pytest.mark.parametrize("name", GAMES)
def test_a_thousand_matches_go_the_same_way(name):
    for compiled, reference in pairs(name, 1000):
        assert compiled.legal_moves == reference.legal_moves
        assert (compiled.scores, compiled.player) == (reference.scores, reference.player)
        assert compiled.position_key() == reference.position_key()


@pytest.mark.parametrize("name", ["playoff-match", "combination-turnover"])
def test_mistakes_fail_in_the_same_way(name):
    mistakes = [
        *(f"state.apply({junk!r})" for junk in (*JUNK, True)),
        *("state.apply()", "state.apply(1, 2)", "state.apply(card=1)", "state.second_hand()"),
        *("state.apply(move=state.legal_moves[0])", "state.apply(state.history[-1])"),
        *("state.nothing", "state[0]", "len(state)", "state < state", "state == 1", "state != 1"),
        *("setattr(state, 'player', 1)", "setattr(state, 'mine', 1)", "delattr(state, 'scores')"),
        *("type(state).__name__", "vars(state)", "state.reason('?')"),
    ]
    for compiled, reference in pairs(name, 2):
        for code in mistakes:
            assert outcome(code, compiled) == outcome(code, reference), code


def use_fully(state):
    for name in (
        *public(type(state)),
        "__hash__",
        "__str__",
        "__repr__",
        "__reduce__",
        "_turn_lines",
    ):
        with contextlib.suppress(Exception):
            getattr(state, name)()
    with contextlib.suppress(Exception):
        arena.solve(state, budget=200)
    with contextlib.suppress(Exception):
        for _ in range(200):
            state = state.apply(state.legal_moves[-1])


@pytest.mark.parametrize("name", ["playoff-difference", "combination-piles"])
def test_no_crafted_pickle_crashes_or_changes_a_state(name, monkeypatch):
    monkeypatch.setattr("arena.games.solver._tables", {})  # which these states fill with nonsense
    refused = 0
    for state, _ in list(pairs(name, 1))[::5]:
        use_fully(type(state)())
        sound, before = slots(state), views(state)
        start = sound["_start"]
        changes = [{slot: junk} for slot in sound for junk in (*JUNK, state.history * 9)]
        changes += [
            {"_start": start._replace(**{key: junk})} for key in start._fields for junk in JUNK
        ]
        for change in changes:
            made = copyreg.__newobj__(type(state))
            try:
                made.__setstate__((None, sound | change))
            except Exception:
                refused += 1
            use_fully(made)
        with pytest.raises(AttributeError, match="read-only"):
            state.__setstate__((None, slots(state.game.start(state.deal))))
        assert views(state) == before == views(pickle.loads(pickle.dumps(state)))
    assert refused > 50


@pytest.mark.parametrize("code", [*JUNK, 16, 31, 351, 352, -(2**40)], ids=repr)
def test_a_forged_move_is_refused_or_played_as_its_code(code):
    for state, _ in pairs("combination-turnover", 1):
        try:
            after = state.apply(arena.Move(code=code, _text="forged"))
        except (ValueError, TypeError, OverflowError):
            continue
        assert after.history[-1] in state.legal_moves and after.history[-1].code == code


@pytest.mark.parametrize("name", ["playoff", "combination"])
def test_states_leak_nothing(name):
    def use():
        for state, _ in pairs(name, 5):
            views(state), hash(state), pickle.loads(pickle.dumps(state))
        gc.collect()
        return sys.getallocatedblocks(), sys.getrefcount(type(state))

    # A leak grows at every use, where a cache or another thread grows only now and then.
    blocks, references = zip(*[use() for _ in range(6)], strict=True)
    assert min(after - before for before, after in pairwise(blocks)) < 20
    assert references[-1] == references[-2]
