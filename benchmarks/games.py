"""The solver's speed, and the house bots' strength and pace."""

import json
import re
import shlex
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

import arena
from arena.games.solver import BUDGET, Solver
from benchmarks.bench import ARENA, Figure, at_most, timed_run

_TUTORIAL = Path(__file__).parent.parent / "docs" / "tutorial.md"
_PAIRS = (("greedy", "random"), ("minimax", "random"), ("mcts", "random"), ("minimax", "greedy"))


def solver() -> Iterator[Figure]:
    deals = arena.load_game("playoff").all_deals()
    began = time.process_time()
    for deal in deals:
        arena.solve(arena.load_game("playoff").start(deal))
    yield at_most("all 990 starters of playoff", time.process_time() - began, 5, "{:.1f} s")

    for name in [name for name in arena.game_names() if name.startswith("playoff")]:
        slowest = most = 0.0
        for deal in deals:  # a match's opening holds every later position of it
            cold, began = Solver({}, BUDGET), time.process_time()
            cold.values(arena.load_game(name).start(deal), match=True)
            slowest, most = max(slowest, time.process_time() - began), max(most, cold.searched)
        label = f"the slowest whole match of {name}, from cold ({most:,.0f} positions at most)"
        yield at_most(label, slowest * 1000, 500, "{:.0f} ms")


def house_bots() -> Iterator[Figure]:
    for options, seconds in (("--rounds 1000", 30), ("--game all --rounds 20", 120)):
        cost, _ = timed_run(*options.split())
        yield at_most(f"`arena run {options}`", cost.seconds, seconds, "{:.0f} s")
    for game in arena.game_names():
        rounds = 10_000 if game.startswith("playoff") else 100
        for pair in _PAIRS:
            run = arena.run(pair, games=game, rounds=rounds, seed=1)
            [row] = [row for row in run.ranking() if row.bot == pair[0]]
            # With two bots, each one's Elo is half of the gap.
            lead = f"{2 * row.elo:+.0f} Elo ({2 * row.elo_low:+.0f} to {2 * row.elo_high:+.0f})"
            label = f"{game}: {pair[0]} against {pair[1]}, {rounds:,} matches"
            yield Figure(label, f"{row.share:.0%}, {lead}", "stronger", row.elo_low > 0)


def write_tutorial_bot() -> None:
    [source] = re.findall(r"# third\.py\n(.*?)```", _TUTORIAL.read_text(), re.DOTALL)
    Path("third.py").write_text(source)


def tutorial() -> Iterator[Figure]:
    """The tutorial's last bot and its duel, as the page gives them."""
    page = _TUTORIAL.read_text()
    [command] = re.findall(r"^arena (duel third\.py .*)", page, re.MULTILINE)
    write_tutorial_bot()
    words = [ARENA, *shlex.split(command), "--seed", "1", "--format", "json"]
    duel = json.loads(subprocess.check_output(words, stderr=subprocess.DEVNULL))
    record = "{verdict}: won {wins}, drew {draws}, lost {losses}".format(**duel)
    yield Figure(f"`arena {command}`", record, "stronger", duel["verdict"] == "stronger")
