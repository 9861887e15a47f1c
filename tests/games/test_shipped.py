"""The five shipped games against known values, and the house bots that play them."""

import random
from importlib import import_module
from inspect import getsource

import pytest
from support import FIRST

import arena
from arena.entries.house_bots import default_baselines
from arena.games.views import as_given
from arena.testing import check_game, position

SHIPPED = "connect-four", "othello", "pig", "liars-dice", "prisoners-dilemma"
GAMBLE = """
from dataclasses import dataclass
import arena

@dataclass(frozen=True)
class Gamble(arena.Position):
    path: tuple = ()
    player = property(lambda self: arena.CHANCE if self.path else 0)
    chances = property(lambda self: (0.9, 0.1) if self.path == ("good",) else (0.2, 0.8))
    legal_moves = property(lambda self: [("bad", "good"), ("win", "lose"), ()][len(self.path)])

    def apply(self, move):
        return Gamble((*self.path, move))

    @property
    def scores(self):
        prize = 0.001 if "good" in self.path else 0.002
        return (prize * ("win" in self.path), 0)

start = Gamble
"""


def house(name):
    return import_module(f"arena_house.{name.replace('-', '_')}").play


def scores_of(game, *bots):
    turn = arena.load_game(game).start("start")
    while moves := turn.legal_moves:
        is_chance = turn.player == arena.CHANCE
        turn = turn.apply(random.choice(moves) if is_chance else bots[turn.player](as_given(turn)))
    return turn.scores


@pytest.mark.parametrize(
    ("game", "counts"),
    [("othello", [4, 12, 56, 244, 1396]), ("connect-four", [7, 49, 238, 1120, 4263])],
)
def test_the_counts_of_first_moves(game, counts):
    """Othello's are of sequences of moves, and Connect Four's of distinct positions."""
    level = [position(game, "start")]
    for count in counts:
        level = [each.apply(move) for each in level for move in each.legal_moves]
        level = set(level) if game == "connect-four" else level
        assert len(level) == count


@pytest.mark.slow
def test_the_counts_as_far_as_the_first_wins_and_passes():
    level, wins = {position("connect-four", "start")}, []
    for _ in range(7):
        level = {each.apply(move) for each in level for move in each.legal_moves}
        wins.append(sum(each.is_over for each in level))
    assert (len(level), wins[-2:]) == (54_859, [0, 728])
    assert position("othello", "d3 c3 b3 d2 e1 d6 d7 e3 f4").scores == (13, 0)  # the shortest game
    assert position("othello", "d3 c3 b3 b2 f5 a3 a1 c1").legal_moves == ("pass",)


def test_connect_four_finds_every_line_and_no_other():
    rng = random.Random(1)
    for _ in range(150):
        state = position("connect-four", "start")
        while not state.is_over:
            state = state.apply(rng.choice(state.legal_moves))
        discs = {divmod(cell, 7): disc for cell, disc in enumerate(state.cells) if disc != "."}
        lines = {
            disc
            for (row, column), disc in discs.items()
            for down, right in ((0, 1), (1, 0), (1, 1), (1, -1))
            if all(discs.get((row + n * down, column + n * right)) == disc for n in range(4))
        }
        assert lines == (set() if state.winner is None else {"xo"[state.winner]})
        assert lines or (len(discs), state.scores) == (42, (0.5, 0.5))


def test_the_classic_scores_of_the_prisoners_dilemma():
    nice, nasty, fair = lambda _: "cooperate", lambda _: "defect", house("tit-for-tat")
    pairs = (fair, fair), (fair, nasty), (nasty, fair), (nasty, nasty), (nice, nasty)
    expected = [(600, 600), (199, 204), (204, 199), (200, 200), (0, 1000)]
    assert [scores_of("prisoners-dilemma", *pair) for pair in pairs] == expected
    assert position("prisoners-dilemma", "defect") == position("prisoners-dilemma", "cooperate")


def test_pig_banks_loses_and_always_ends():
    state = position("pig", "roll 6 roll 5 hold roll 4 roll 1 roll 2")
    assert (state.banks, state.pot, state.player) == ((11, 0), 2, 0)
    assert position("pig(goal=10)", "hold roll 6 roll 4").scores == (0, 1)
    assert scores_of("pig", *[lambda _: "hold"] * 2) == (0.5, 0.5)


def test_a_call_of_liar_is_settled_between_two_seats():
    game, rolled = "liars-dice(players=3,dice=2)", "5 1 5 2 3 3"
    assert position(game, rolled, "1x5").dice == (2, 5)
    assert position(game, rolled, "6x5").legal_moves == ("liar", "6x6")
    assert position(game, rolled, "1x5 2x5 liar").scores == (0, 1, -1)
    assert position(game, rolled, "1x5 2x5 3x5 liar").scores == (1, 0, -1)
    with pytest.raises(arena.ArenaError, match="Chance is to move"):
        position(game, "5 1")


@pytest.mark.slow
@pytest.mark.parametrize("game", SHIPPED)
def test_a_copy_is_a_sound_game(tmp_path, game, recwarn):
    source = getsource(arena.load_game(game).module)
    (tmp_path / "copy.py").write_text(source)
    options = {"prisoners-dilemma": "(turns=15)", "pig": "(goal=20)"}.get(game, "")
    check_game(f"{tmp_path / 'copy.py'}{options}", matches=1)
    assert len(source.splitlines()) <= 100
    assert not recwarn


@pytest.mark.parametrize("bot", ["greedy", "minimax", "mcts"])
def test_the_searchers_weigh_chances_and_take_a_win(tmp_path, bot):
    (tmp_path / "gamble.py").write_text(GAMBLE)
    random.seed(1)
    assert house(bot)(position(str(tmp_path / "gamble.py"), "start")) == "good"
    assert house(bot)(position("connect-four", "1 7 1 7 2 7 2")) == 7


@pytest.mark.parametrize(("game", "bot"), [("pig", "hold-at-20"), ("liars-dice", "bidder")])
def test_a_games_own_bot_beats_random(game, bot):
    random.seed(1)
    results = [scores_of(game, house("random"), house(bot)) for _ in range(40)]
    assert sum(ours > theirs for theirs, ours in results) >= 32
    assert default_baselines(game) == ["random", bot]


@pytest.mark.slow
def test_the_searchers_keep_to_the_clock_in_a_slow_game(sh):
    sh.write(
        "slow.py",
        getsource(arena.load_game("connect-four").module).replace(
            "        cell, disc =", "        sum(range(20_000))\n        cell, disc ="
        ),
    )
    sh("run minimax mcts --game slow.py --rounds 1 --move-time 0.5 --opening 30")
    assert [match.faults for match in sh.matches()] == [[]]


@pytest.mark.slow
def test_a_default_field_has_those_that_can_play_and_takes_no_name(sh):
    def field():
        return {bot["bot"]: bot["house"] for bot in sh.report()["bots"]}

    sh.write("bots/bidder.py", FIRST)
    sh("run --game liars-dice --rounds 1")
    assert field() == {"random": True, "house/bidder": True, "bidder": False}
    told = sh("run bidder random minimax --game liars-dice --rounds 1").stderr
    assert "minimax sits out" in told and "secrets" in told
    assert field()["bidder"] is False


def test_the_solver_takes_a_position_or_says_why_not():
    ending = position("othello", "d3 c3 b3 d2 e1 d6 d7 e3")
    with pytest.raises(arena.TooLargeToSolve):
        arena.solve(ending, budget=50)
    state = position("connect-four", "4 4 4 4 4 4 3 3 3 3 3 3 5 2 2 2 2 2 2 5 5 5 5 5 7 1 1 1 1 1")

    def value(each, seat):
        if each.is_over:
            return each.scores[seat] - each.scores[1 - seat]
        best = max if each.player == seat else min
        return best(value(each.apply(move), seat) for move in each.legal_moves)

    exact = {move: value(state.apply(move), state.player) for move in state.legal_moves}
    assert exact and arena.solve(state) == exact
    for game, cause in ("pig", "chance"), ("prisoners-dilemma", "secrets"):
        with pytest.raises(arena.ArenaError, match=cause):
            arena.solve(position(game, "start"))
        with pytest.raises(arena.ArenaError, match="one file"):
            arena.rl.observe(position(game, "start"))
