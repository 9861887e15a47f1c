"""COMBINATION's mistakes: exact where they are marked, and never marked elsewhere."""

import re
from random import Random

from support import RANDOM

import arena
from arena.games.interface import turns
from arena.report.analysis.judge import Judge

FIELD = "run dice.py greedy --game combination --rounds 1 --workers 1 --seed 1"
STARTS = re.compile(r"marked exactly from move (\d+)\. Earlier moves")


def test_a_replay_shows_every_move_and_with_the_report_marks_just_the_solvers_mistakes(sh):
    sh.write("dice.py", RANDOM)
    sh(FIELD)
    [match], text = sh.matches(), sh("replay --match 1").stdout
    starts = list(map(int, STARTS.findall(text)))
    moves = [move for hand in match.hands for move in hand.moves]
    assert re.findall(r"^ {0,2}\d+\. \w+ +(\S+)", text, re.MULTILINE) == moves
    assert max(map(len, text.splitlines())) <= 80
    given, expected = {"dice": 0, "greedy": 0}, []
    for before, after in turns(arena.load_game("combination").start(match.deal), moves):
        if len(after.history) >= starts[after.hand_number - 1]:
            values = arena.solve(before, budget=10**7)
            if cost := max(values.values()) - values[after.history[-1]]:
                expected.append((str(max(values, key=values.get)), str(cost)))
                given[match.players[before.player]] += cost
    assert re.findall(r"Mistake: (\S+) was (\d+) point", text) == expected != []
    mistakes = sh.report()["games"][0]["mistakes"]
    assert {bot["bot"]: bot["points_given"] for bot in mistakes["bots"]} == given
    assert mistakes["endgames_only"] and mistakes["judged_from"] == min(starts)
    [page] = sh.folder.glob("results/*/report.html")
    assert f"typically from move {mistakes['judged_from']}" in page.read_text()


def test_a_hand_that_stops_early_is_not_judged():
    game = arena.load_game("combination")
    start = game.start(game.random_deal(Random(1)))
    assert Judge().review([(start, start.apply(start.legal_moves[0]))]) == ({}, {1: None})
