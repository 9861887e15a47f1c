"""Any game's boards, in replays and in `arena play`."""

import re
from random import Random

import pytest
from envelopes import DRAWN, MISDRAWN, UNDRAWN
from support import FIRST, Shell

import arena
from arena.games.display import display_of
from arena.games.interface import carry_on

WORD = re.compile(r"word\d+")


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    sh = Shell(tmp_path_factory.mktemp("envelopes"))
    sh.write("game.py", DRAWN)
    sh.write("first.py", FIRST)
    sh("run first.py random --game game.py --rounds 1 --seed 1 --out run")
    return sh


def test_a_replay_shows_all_or_one_view_or_without_the_game_only_moves(played):
    match = played.matches("run")[0]
    words = [move for move in match["hands"][0]["moves"] if WORD.match(move)]
    whole = played("replay run --match 1 --game game.py").stdout
    assert set(WORD.findall(whole)) == set(words) and "(chance)" in whole
    assert "Hand 3 ends" in whole and "0.6," in whole and "\x1b" not in whole
    own = played("replay run --match 1 --game game.py --hand 1 --view", match["players"][0]).stdout
    assert (
        set(WORD.findall(own)) == {words[0]}
        and "##" in own
        and "43" not in own.replace(words[0], "")
    )
    assert "say0" in own and "say1" not in own and match["deal"] not in own
    bare = played("replay run --match 1").stdout
    assert "--game game.py" in bare and words[2] in bare and "<img" not in bare
    assert "takes a player" in played.refusal("replay run --match 1 --game game.py --view nobody")


def test_a_board_that_fails_costs_no_report_and_a_replay_gives_its_traceback(sh):
    sh.write("game.py", MISDRAWN)
    sh(
        "run random",
        sh.write("first.py", FIRST),
        "--game",
        "game.py",
        "--rounds",
        "1",
        "--out",
        "run",
    )
    assert "failed to draw this board" in (sh.folder / "run/report.html").read_text()
    assert "in board" in sh("replay run --match 1 --game game.py", status=1).stderr


@pytest.mark.parametrize("source", [DRAWN, UNDRAWN])
def test_a_person_learns_no_secret_and_each_hand_has_its_own_luck(sh, source):
    sh.write("game.py", source)
    typed = "hint\nundo\nsay11\nsay01\nsay21\n"
    text = sh("play random --game game.py --second --seed 1", input=typed).stdout
    hands = re.split(r"Hand \d begins", text)[1:]
    assert [len(set(WORD.findall(hand))) for hand in hands] == [1, 1, 1]
    assert (
        "no hint" in text and "no undo" in text and " plays " not in text and "Chance" not in text
    )
    assert text.endswith("A draw: you 0.6, random 0.6, random (2) 0.6.\n")
    # As seat 0 of hand 1, on the same deal, they get a word that is not seat 0's in hand 2.
    other = sh("play random --game game.py --seed 1", input="quit\n").stdout
    assert WORD.search(other)[0] != WORD.search(hands[1])[0]


def test_a_person_is_told_of_chance_and_the_opening(sh):
    text = sh("play random --game pig --seed 1", input="hint\nroll\nundo\nquit\n").stdout
    assert "Hint: minimax" in text and "Chance gives " in text and "luck that is coming." in text
    text = sh(
        "play random --game connect-four --opening 3 --second", input="4\nundo\nquit\n"
    ).stdout
    assert text.count("the opening plays") == 3 and "Took back" in text


def test_a_move_touches_the_places_that_it_names():
    def touched(name, move):
        state = (game := arena.load_game(name)).start("start")
        display = display_of(game)
        return display.touched(state, move, display.board(state))

    assert touched("othello", "d3") == [(0, 19)]
    assert touched("connect-four", 2) == [(0, place) for place in range(1, 42, 7)]


def test_hidden_pieces_keep_nothing_and_a_slip_is_named():
    assert arena.cards(["Q♥", 7], hidden=True) == arena.cards([None, arena.piece("x", hidden=True)])
    with pytest.raises(ValueError, match="not one of the colours"):
        arena.grid(["x"], colours={"x": "url(x)"})
    with pytest.raises(ValueError, match="2 columns and 1 rows"):
        arena.grid(["xx"], columns="abc")


@pytest.mark.parametrize("name", ["playoff", "playoff-match", "playoff-difference"])
def test_a_card_in_the_row_has_the_suit_of_its_player(name):
    game, rng = arena.load_game(name), Random(1)
    for _ in range(40):
        state = game.start(game.random_deal(rng))
        while not (state := carry_on(state)).is_over:
            suit, state = "♥♠"[state.player], state.apply(move := rng.choice(state.legal_moves))
            assert move == "stop" or display_of(game).board(state)[0].places[-1].suit == suit
