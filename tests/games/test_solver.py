from random import Random

import pytest
from support import COMBINATIONS, PLAYOFFS

import arena
from arena.games import solver
from arena.testing import position


def minimax(state, player, match):
    if state.is_over and match and state.hand_number == 1:
        state = state.second_hand()
    if state.is_over:
        earlier = state.earlier_scores if match else (0, 0)
        return (
            state.scores[player] + earlier[player] - state.scores[1 - player] - earlier[1 - player]
        )
    values = [minimax(state.apply(move), player, match) for move in state.legal_moves]
    return max(values) if state.player == player else min(values)


def by_minimax(state, match=False):
    return {move: minimax(state.apply(move), state.player, match) for move in state.legal_moves}


def random_hand(state, rng):
    line = [state]
    while not line[-1].is_over:
        line.append(line[-1].apply(rng.choice(line[-1].legal_moves)))
    return line


@pytest.mark.parametrize(
    ("name", "opener_wins", "margins", "on_372", "matches"),
    [
        ("playoff", 296, -6125, 20, (0, 990, 0)),
        ("playoff-match", 80, -12181, -9, (0, 990, 0)),
        pytest.param(
            "playoff-difference", 166, -10473, -15, (278, 540, 172), marks=pytest.mark.slow
        ),
        ("playoff-sum-or-difference", 187, -8643, -21, (0, 990, 0)),
    ],
)
def test_the_solved_figures(name, opener_wins, margins, on_372, matches):
    game = arena.load_game(name)
    starts = [game.start(deal) for deal in game.all_deals()]
    hand = [max(arena.solve(start).values()) for start in starts]
    assert (sum(lead > 0 for lead in hand), sum(hand)) == (opener_wins, margins)
    assert max(arena.solve(game.start("3 7 2")).values()) == on_372
    whole = [max(arena.solve(start, match=True).values()) for start in starts]
    assert (
        sum(lead > 0 for lead in whole),
        whole.count(0),
        sum(lead < 0 for lead in whole),
    ) == matches


@pytest.mark.parametrize("name", PLAYOFFS)
def test_playoff_agrees_with_plain_minimax(name):
    game, rng = arena.load_game(name), Random(1)
    for _ in range(8):
        first = random_hand(game.start(game.random_deal(rng)), rng)
        second = random_hand(first[-1].second_hand(), rng)
        for state in first[2:] + second[2:]:
            assert arena.solve(state) == by_minimax(state)
        for state in (first[-2], second[-2]):
            assert arena.solve(state, match=True) == by_minimax(state, match=True)


@pytest.mark.parametrize("name", COMBINATIONS)
def test_combination_endgames_agree_with_plain_minimax(name):
    game, rng, solved = arena.load_game(name), Random(2), 0
    for _ in range(12):
        for state in random_hand(game.start(game.random_deal(rng)), rng):
            if sum(map(len, state.hands)) <= (3 if name == "combination-turnover" else 5):
                assert arena.solve(state) == by_minimax(state)
                solved += len(state.legal_moves) > 1
    assert solved > 5


def test_a_position_past_the_budget_is_refused():
    game = arena.load_game("combination")
    with pytest.raises(arena.TooLargeToSolve, match="200,000 positions"):
        arena.solve(game.start(game.random_deal(Random(1))))


def test_a_refusal_spoils_no_later_answer(monkeypatch):
    monkeypatch.setattr(solver, "_tables", {})  # with what other tests left, it would not search
    state = position("playoff-difference", "9 4 6", "2")
    with pytest.raises(arena.TooLargeToSolve):
        arena.solve(state, budget=20)
    assert solver._tables[state.game], "it must be refused part of the way through"
    assert arena.solve(state) == by_minimax(state)
