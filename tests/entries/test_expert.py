"""The newest house bot takes nobody's place, and nobody's name."""

import pytest
from support import FIRST, needs_core


def houses(sh):
    return {bot["bot"]: bot["house"] for bot in sh.report()["bots"]}


def test_it_is_listed_but_plays_only_when_named(sh):
    assert "house, if named" in sh("bots").stdout
    sh("run --rounds 1")
    assert set(houses(sh)) == {"random", "greedy", "minimax", "mcts", "perfect"}


@pytest.mark.slow
@pytest.mark.parametrize("file", ["expert.py", "bots/expert.py", "expert/bot.py"])
def test_a_users_own_bot_keeps_the_name(sh, file):
    sh.write(file, FIRST)
    sh("run expert random --rounds 1")
    assert houses(sh) == {"expert": False, "random": True}
    sh("run expert house/expert random --rounds 1")
    assert houses(sh) == {"expert": False, "house/expert": True, "random": True}


@needs_core
@pytest.mark.slow
def test_it_beats_minimax_confined_in_each_rule_set(sh):
    games = "combination,combination-turnover,combination-piles"
    sh(f"run expert minimax --rounds 1 --seed 1 --move-time 5 --game {games}")
    assert [match.winner for match in sh.matches()] == ["expert"] * 3
