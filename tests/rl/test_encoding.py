"""The encoding is frozen, matches the manual, and leaves out nothing that decides a match."""

import hashlib
import random
from itertools import pairwise

import numpy as np
import pytest
from support import COMBINATIONS, GAMES, PLAYOFFS

import arena
from arena.rl import action, mask, move, observe
from arena.testing import position

# Never remake these: people's saved weights depend on them.
FROZEN = {
    "playoff": "6914b7350b6438e4",
    "playoff-match": "d0dab6a88cb676c3",
    "playoff-difference": "dde6fb4f32c3770a",
    "playoff-sum-or-difference": "93a0318251d89e68",
    "combination": "e0081555ef696f18",
    "combination-turnover": "0cc11a629773ed6c",
    "combination-piles": "0ea066f1f05ad0b9",
}
DEAL = (
    "1B 10R 6B 4R 5R 5B 7R 4B 7B 10B 7R 4B 2R 3R 4R 8B / "
    "1R 1R 2R 3R 5R 6R 6R 8R 8R 9R 9R 10B / 1B 2B 2B 3B 3B 5B 6B 7B 8B 9B 9B 10R"
)


def states_of(name, matches):
    """Every state of some random matches, with the end of each hand."""
    game, rng = arena.load_game(name), random.Random(1)
    for _ in range(matches):
        state = game.start(game.random_deal(rng))
        while True:
            yield state
            if state.is_over and state.hand_number == 2:
                break
            is_over = state.is_over
            state = state.second_hand() if is_over else state.apply(rng.choice(state.legal_moves))


def filled(numbers):
    return {int(at): round(float(numbers[at]), 2) for at in numbers.nonzero()[0]}


def ones(*places):
    return dict.fromkeys(places, 1)


@pytest.mark.parametrize("game", GAMES)
def test_it_never_changes(game):
    digest = hashlib.sha256()
    for state in states_of(game, 20):
        digest.update(observe(state, 0).astype("<f4").tobytes())
        digest.update(observe(state, 1).astype("<f4").tobytes())
        digest.update(repr([action(state, each) for each in state.legal_moves]).encode())
    assert digest.hexdigest()[:16] == FROZEN[game]


def test_playoff_is_as_the_manual_says():
    state = position("playoff-match", "3 7 2", "9 9")  # player 1 has spent the privilege
    assert filled(observe(state)) == ones(
        *(1, 3, 4 + 1, 14 + 8, 24 + 8),
        *(start + card for start in (34, 44) for card in range(10) if card != 8),
        *(54, 57 + 2, 67 + 6, 77 + 1),
    )
    assert filled(mask(state)) == ones(7, 9)
    second = observe(position("playoff", "3 7 2", "2 4 8 2 4 6 10 10 6", hand=2))
    assert filled(second) == {0: -0.2} | ones(1, 2, 3, 4 + 2, 14 + 6, 24 + 1, *range(34, 54))


def test_going_on_alone_is_shown():
    pairs = pairwise(states_of("playoff", 30))
    pairs = [(before, after) for before, after in pairs if before.legal_moves and after.legal_moves]
    shown = {(before.player == after.player, observe(after)[56]) for before, after in pairs}
    assert shown == {(False, 0), (True, 1)}


def test_combination_is_as_the_manual_says():
    state = position("combination", DEAL, "2R@b2")  # takes the 5B, and black is to move
    seen = observe(state)
    assert (seen.shape, seen.dtype, mask(state).shape) == ((756,), np.float32, (337,))
    assert filled(seen[:4]) == {0: -0.05, 1: 1}
    tops = [0, 19, 5, 13, 14, 11, 16, 3, 6, 9, 16, 3, 11, 12, 13, 7]
    assert filled(seen[4:324]) == ones(*(20 * at + kind for at, kind in enumerate(tops)))
    assert filled(seen[324:344]) == ones(0, 4, 5, 6, 7, 19) | {1: 2, 2: 2, 8: 2}
    assert filled(seen[344:364]) == ones(9, 12, 14) | {10: 2, 15: 2, 17: 2, 18: 2}
    assert seen[364:380] == pytest.approx([(kind % 10 + 1) / 10 for kind in tops])
    assert (action(state, "2B@b2"), action(state, "10R@b2")) == (16 * 1 + 5, 16 * 19 + 5)


def test_face_down_positions_are_as_the_manual_says():
    state = next(s for s in states_of("combination-turnover", 5) if "pass" in str(s.legal_moves))
    assert (action(state, "turn@b1"), action(state, "pass")) == (321, 336)
    seen = observe(state.apply("turn@b1"))
    assert filled(seen[380:396]) == ones(1)
    assert not seen[24:44].any() and seen[365] == 0


@pytest.mark.parametrize("game", COMBINATIONS)
def test_hand_1_shows_how_hand_2_will_start(game):
    states = list(states_of(game, 1))
    second = next(state for state in states if state.hand_number == 2)
    for state in states:
        for player in (0, 1):
            expected = observe(second, player)[4:364] * (state.hand_number == 1)
            assert (observe(state, player)[396:] == expected).all()


@pytest.mark.parametrize("game", GAMES)
def test_each_legal_move_has_one_action_and_back(game):
    for state in states_of(game, 15):
        actions = mask(state).nonzero()[0]
        moves = [move(state, each) for each in actions]
        assert sorted(moves, key=str) == sorted(state.legal_moves, key=str)
        assert [action(state, each) for each in moves] == actions.tolist()


@pytest.mark.parametrize("game", PLAYOFFS)
def test_positions_that_look_alike_have_the_same_future(game):
    """Whatever the observation left out would show as two states with different next steps."""
    futures, repeats = {}, 0
    for state in states_of(game, 500):
        if state.is_over:
            continue
        future = {}
        for each in state.legal_moves:
            after = state.apply(each)
            after = after.second_hand() if after.is_over and after.hand_number == 1 else after
            future[action(state, each)] = observe(after, state.player).tobytes()
        key = observe(state).tobytes()
        repeats += key in futures
        assert futures.setdefault(key, future) == future
    assert repeats > 100


@pytest.mark.parametrize("game", COMBINATIONS)
def test_the_observation_alone_says_what_a_move_scores(game):
    for state in states_of(game, 10):
        seen, me = observe(state), state.player
        for number in mask(state)[:320].nonzero()[0]:
            kind, at = divmod(number, 16)
            top = seen[4 + 20 * at :][:20].argmax()
            captures = kind // 10 != top // 10 and (top >= 10 or game == "combination-piles")
            points = state.apply(move(state, number)).scores[me] - state.scores[me]
            assert points == captures * round(10 * seen[364 + at])


def test_bad_arguments_are_explained():
    state = position("playoff", "3 7 2")
    with pytest.raises(arena.IllegalMove, match=r"Action 0 is not legal here.*allows 1, 8"):
        move(state, 0)
    for bad in (-1, 11, 1.0, "1", None, True, np.array([1, 8])):
        with pytest.raises(ValueError, match="a whole number from 0 to 10"):
            move(state, bad)
    with pytest.raises(arena.IllegalMove, match="the legal moves are 2, 9"):
        action(state, 3)
    with pytest.raises(ValueError, match="player must be 0 or 1"):
        observe(state, "player_0")
    with pytest.raises(ValueError, match=r"needs a state.*not ndarray"):
        mask(observe(state))
