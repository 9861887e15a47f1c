import copy
import json
import pickle
from collections import Counter
from random import Random

import pytest
from support import COMBINATIONS, DATA, GAMES, PLAYOFFS

import arena
from arena.testing import position


def vectors(name):
    return [json.loads(line) for line in (DATA / name).read_text().splitlines()]


def random_states(name, matches=30):
    game, rng = arena.load_game(name), Random(1)
    for _ in range(matches):
        state = game.start(game.random_deal(rng))
        yield state
        while not (state.is_over and state.hand_number == 2):
            state = (
                state.second_hand() if state.is_over else state.apply(rng.choice(state.legal_moves))
            )
            yield state


def sequences(state, depth):
    if depth == 0 or state.is_over:
        return 1
    return sum(sequences(state.apply(move), depth - 1) for move in state.legal_moves)


def test_all_seven_are_registered():
    assert set(GAMES) <= set(arena.game_names())


@pytest.mark.parametrize("match", vectors("matches.jsonl"), ids=lambda match: match["game"])
def test_reference_match(match):
    state = arena.load_game(match["game"]).start(match["deal"])
    for number, hand in enumerate(match["hands"]):
        state = state.second_hand() if number else state
        for player, legal, move in hand["turns"]:
            assert state.player == player
            assert sorted(map(str, state.legal_moves)) == sorted(legal.split())
            state = state.apply(move)
        assert state.is_over
        assert list(state.scores) == hand["scores"]


@pytest.mark.parametrize("count", vectors("counts.jsonl"), ids=lambda count: count["game"])
def test_reference_count(count):
    start = arena.load_game(count["game"]).start(count["deal"])
    assert sequences(start, count["depth"]) == count["sequences"]


def test_the_worked_example():
    state = position("playoff", "3 7 2", "2 4 8 2 4 6 10 10 6")
    assert (state.is_over, state.scores) == (True, (20, 0))
    assert state.row == (3, 7, 2, 2, 4, 8, 2, 4, 6, 10, 10, 6)
    assert state.hands == ((1, 3, 5, 7, 9), (1, 3, 5, 7, 8, 9))
    second = state.second_hand()
    assert (second.player, second.hand_number, second.earlier_scores) == (1, 2, (20, 0))


@pytest.mark.parametrize("name", PLAYOFFS)
def test_playoff_cards_are_conserved(name):
    for state in random_states(name):
        cards = Counter([*state.row[3:], *state.hands[0], *state.hands[1]])
        assert cards == dict.fromkeys(range(1, 11), 2)


@pytest.mark.parametrize("name", COMBINATIONS)
def test_combination_cards_are_conserved(name):
    for state in random_states(name):
        cards = [card for group in (*state.piles, *state.hands) for card in group]
        assert sum(card.value for card in cards) + sum(state.scores) == 220
        assert max(Counter(cards).values()) <= 2
        assert all(list(hand) == sorted(hand) for hand in state.hands)


def obvious_placings(state):
    """The flanking rule, read straight from the rules: the check on the incremental tables."""
    corners = {0: (1, 4), 3: (2, 7), 12: (8, 13), 15: (11, 14)}
    for at in set(range(16)) - state.face_down:
        pairs = [corners[at]] if at in corners else []
        pairs += [(at - 1, at + 1)] if at % 4 in (1, 2) else []
        pairs += [(at - 4, at + 4)] if at // 4 in (1, 2) else []
        for pair in pairs:
            total = sum(state.piles[flank][-1].value for flank in pair)
            for card in state.hands[state.player]:
                if card.value % 10 == total % 10 and not state.face_down & set(pair):
                    yield card, at


@pytest.mark.parametrize("name", COMBINATIONS)
def test_placings_are_the_obvious_ones(name):
    for state in random_states(name):
        if not state.is_over:
            placings = [(move.card, move.position) for move in state.legal_moves if move.card]
            assert placings == sorted(set(obvious_placings(state)))
            assert tuple(sorted(state.legal_moves)) == state.legal_moves


def views(state):
    own = ("hands", "privileges", "piles", "face_down")
    seen = [getattr(state, name, None) for name in own]
    seen += [state.row[-3:]] if hasattr(state, "row") else []
    return (*seen, state.scores, state.is_over or state.player, state.legal_moves)


@pytest.mark.parametrize("name", GAMES)
def test_states_are_equal_exactly_when_they_look_alike(name):
    game = arena.load_game(name)
    level, transpositions = [game.start(game.random_deal(Random(3)))], 0
    for _ in range(20 if name in PLAYOFFS else 3):
        level = [state.apply(move) for state in level for move in state.legal_moves]
        by_state = {}
        for state in level:
            assert views(by_state.setdefault(state, state)) == views(state)
        assert len(by_state) == len({views(state) for state in level})
        transpositions += len(level) - len(by_state)
        level = list(by_state)
    assert transpositions or name in PLAYOFFS


@pytest.mark.parametrize("name", GAMES)
def test_states_survive_pickling_and_text(name):
    for state in random_states(name, 2):
        for twin in (pickle.loads(pickle.dumps(state)), copy.deepcopy(state)):
            assert (twin, hash(twin), twin.history) == (state, hash(state), state.history)
        for move in state.legal_moves:
            assert state.apply(f" {move} ".lower()) == state.apply(move)


@pytest.mark.parametrize("move", [True, 2.0, 7.5, 5, None, "stop", "", [2]])
def test_an_illegal_move_lists_the_legal_ones(move):
    with pytest.raises(arena.IllegalMove, match="2, 9"):
        position("playoff", "3 7 2").apply(move)


def test_a_move_of_another_position_is_illegal():
    for state in random_states("combination-turnover", 3):
        for move in set(state.history) - set(state.legal_moves):
            with pytest.raises(arena.IllegalMove):
                state.apply(move)


MIXED = arena.load_game("combination").random_deal(Random(1))
LAYOUT, RED, BLACK = MIXED.split(" / ")


@pytest.mark.parametrize(
    ("name", "deal", "cause"),
    [
        ("playoff", "3 7", "three cards"),
        ("playoff", "3 7 11", "'11' is not a card"),
        ("playoff", "4 4 4", "three times"),
        ("combination", "3 7 2", "layout /"),
        ("combination", f"{LAYOUT} / {BLACK} / {RED}", "more red cards"),
        ("combination", f"{LAYOUT} / {RED} / {RED}", "two of each"),
        ("combination", f"{LAYOUT} 1R / {RED} / {BLACK}", "16 cards, not 17"),
        ("combination-piles", MIXED, "all red"),
    ],
)
def test_an_impossible_deal_names_its_cause(name, deal, cause):
    with pytest.raises(ValueError, match=cause):
        arena.load_game(name).start(deal)


def test_starters_have_their_real_odds():
    game, rng = arena.load_game("playoff"), Random(1)
    paired = sum(len(set(game.random_deal(rng).split())) == 2 for _ in range(20_000))
    assert paired / 20_000 == pytest.approx(3 / 19, abs=0.01)


@pytest.mark.parametrize(
    ("name", "moves", "left"),
    [("playoff-match", "9 1 1", (True, True)), ("playoff-difference", "5", (False, True))],
)
def test_only_the_difference_privilege_stays_spent(name, moves, left):
    state = position(name, "3 7 2", moves)
    assert state.privileges == (False, True)
    while not state.is_over:
        state = next(after for after in map(state.apply, state.legal_moves) if after.privileges[1])
    assert state.second_hand().privileges == left
