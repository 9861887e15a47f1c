"""COMBINATION's mistakes: exact where they are marked, and never marked elsewhere."""

import re
from random import Random

from support import RANDOM

import arena
from arena.analysis.judge import Judge
from arena.games.interface import turns

FIELD = "run dice.py greedy --game combination --rounds 2 --seed 1"
STARTS = re.compile(r"marked exactly from move (\d+)\. Earlier moves")


def test_a_replay_and_the_report_mark_just_the_solvers_mistakes(sh):
    sh.write("dice.py", RANDOM)
    sh(FIELD)
    given, starts = {"dice": 0, "greedy": 0}, []
    for match in sh.matches():
        text = sh("replay --match", match.match).stdout
        starts += (first := list(map(int, STARTS.findall(text))))
        moves, expected = [move for hand in match.hands for move in hand.moves], []
        for before, after in turns(arena.load_game("combination").start(match.deal), moves):
            if len(after.history) >= first[after.hand_number - 1]:
                values = arena.solve(before, budget=10**7)
                if cost := max(values.values()) - values[after.history[-1]]:
                    expected.append((str(max(values, key=values.get)), str(cost)))
                    given[match.players[before.player]] += cost
        assert re.findall(r"Mistake: (\S+) was (\d+) point", text) == expected != []
    mistakes = sh.report()["games"][0]["mistakes"]
    assert {bot["bot"]: bot["points_given"] for bot in mistakes["bots"]} == given
    assert mistakes["endgames_only"] and mistakes["judged_from"] == sorted(starts)[1]
    [page] = sh.folder.glob("results/*/report.html")
    assert f"typically from move {mistakes['judged_from']}" in page.read_text()


def test_a_hand_that_stops_early_is_not_judged():
    game = arena.load_game("combination")
    start = game.start(game.random_deal(Random(1)))
    assert Judge().review([(start, start.apply(start.legal_moves[0]))]) == ({}, {1: None})
