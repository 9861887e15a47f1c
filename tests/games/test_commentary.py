import re
from random import Random

import pytest
from support import GAMES

import arena
from arena.games.display import commentary, display_of
from arena.games.interface import carry_on, turns

LAYOUT = "1B 10R 6B 4R 5R 5B 7R 4B 7B 10B 7R 4B 2R 3R 4R 8B"
RED, BLACK = "1R 1R 2R 3R 5R 6R 6R 8R 8R 9R 9R 10B", "1B 2B 2B 3B 3B 5B 6B 7B 8B 9B 9B 10R"


def random_match(name, seed):
    game, rng, moves = arena.load_game(name), Random(seed), []
    start = state = game.start(game.random_deal(rng))
    while not state.is_over:
        moves.append(rng.choice(state.legal_moves))
        state = carry_on(state.apply(moves[-1]))
    return list(commentary(turns(start, moves), ["ann", "bob"]))


def test_the_end_of_a_hand_of_playoff_has_its_reason_and_its_sum():
    start = arena.load_game("playoff").start("3 7 2")
    first, *_, last = commentary(turns(start, [2, 4, 8, 2, 4, 6, 10, 10, 6]), ["ann", "bob"])
    assert (first.reason.words, first.remarks) == ("3+7+2=12, so 2", [])
    assert last.remarks == [
        "No play for bob: the row calls for 6 (10+6=16), already played.",
        "That loses the hand for bob.",
        "No play for ann either.",
        "Cards played: 5 by ann × 4 by bob = 20 points.",
        "Hand 1 ends: ann 20, bob 0.",
    ]


@pytest.mark.parametrize(
    ("move", "words"),
    [
        ("2R@b2", "5+7=12 across; takes 5B, the opponent's colour, for 5 points"),
        ("10B@b2", "10+10=20 down; covers 5B, the same colour, for no points"),
        ("10B@a4", "7+3=10 at the corner; takes 2R, the player's own colour, into the hand"),
    ],
)
def test_each_effect_of_a_placing_has_its_reason(move, words):
    start = arena.load_game("combination").start(f"{LAYOUT} / {RED} / {BLACK}")
    [comment] = commentary(turns(start, [move]), ["ann", "bob"])
    assert comment.reason.words == words


@pytest.mark.parametrize("name", GAMES)
def test_every_repeated_move_and_every_ending_is_explained_truly(name):
    for seed in range(40):
        for before, after, reason, remarks in random_match(name, seed):
            text = " ".join([reason.words, *remarks])
            for parts, total in re.findall(r"(\d+(?:\+\d+)+)=(\d+)", text):
                assert sum(map(int, parts.split("+"))) == int(total)
            for first, second, points in re.findall(r"(\d+) by \w+ × (\d+) by \w+ = (\d+)", text):
                assert int(first) * int(second) == int(points) == max(after.scores)
            for who, calls in re.findall(r"for (ann|bob): the \w+ calls for ([^a]*)", text):
                held = after.hands[who == "bob"]
                wanted = set(map(int, re.findall(r"\d+", re.sub(r"\([^)]*\)?", "", calls))))
                assert wanted and not wanted & {getattr(card, "value", card) for card in held}
            if after.is_over:
                assert re.search("No play|last card|Neither|plays no more", text)
            elif after.player == before.player:
                assert re.search("missed turn|alone", text)


@pytest.mark.parametrize("name", GAMES)
def test_a_key_has_the_notation_of_its_own_rule_set_and_no_other(name):
    key = display_of(arena.load_game(name)).key()
    assert ("turn@a3" in key) == (name == "combination-turnover")
    assert ("stop" in key) == (name in ("playoff-match", "playoff-difference"))
    assert ("whole pile" in key.get("Taking", "")) == (name == "combination-piles")
