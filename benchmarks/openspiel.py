"""OpenSpiel's games: their speed beside its peers', and two results that are known from theory."""

import json
import subprocess
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import fmean, median, stdev

import arena
from benchmarks import peers
from benchmarks.bench import ARENA, Figure, at_least, on_cores, timed_run, write_bot
from benchmarks.speed import medians

_ROUNDS = {"connect_four": 4000, "chess": 100, "leduc_poker": 8000}
_CFR = """
import random
POLICY = {policy}

def play(state):
    moves, chances = zip(*POLICY[state.text])
    return random.choices(moves, chances)[0]
"""
_MCTS = """
import random, pyspiel

def play(state):
    seed = random.getrandbits(31)
    playouts = pyspiel.RandomRolloutEvaluator(1, seed)
    game = state.spiel.get_game()
    bot = pyspiel.MCTSBot(game, playouts, 2, {simulations}, 100, False, seed, False)
    return bot.step(state.spiel)
"""


def _played(game: str, rounds: int) -> tuple[int, float]:
    """The moves, chance's included and the opening's not, and the whole command's CPU time."""
    options = "--game", game, "--rounds", rounds, "--sandbox", "require"
    cost, folder = timed_run(write_bot("a"), write_bot("b"), *options)
    hands = [hand for match in arena.open_run(folder).matches() for hand in match.hands]
    opening = vars(arena.load_game(game))["opening"]
    return sum(len(hand.moves) - opening for hand in hands), cost.cpu_seconds


def speed(kaggle: Path, turns: int = 3) -> Iterator[Figure]:
    def ours(game: str) -> float:
        moves, seconds = _played(f"openspiel:{game}", _ROUNDS[game])
        return moves / seconds

    for game in _ROUNDS:
        contenders: dict[str, Callable[[], float]] = {
            "Arena": partial(ours, game),
            "kaggle-environments": partial(peers.kaggle, kaggle, game),
            "OpenSpiel's own loop": partial(peers.open_spiel, game),
        }
        rates = medians(contenders, turns)
        for name, rate in rates.items():
            yield Figure(f"{game}: {name}", f"{rate:,.0f} /s")
        if peer := rates.get("kaggle-environments"):
            yield at_least(f"{game}: against kaggle-environments", rates["Arena"] / peer, 10)
        yield Figure(f"{game}: of the limit", f"{rates['Arena'] / rates[[*contenders][-1]]:.0%}")


def every_game() -> Iterator[Figure]:
    """A short run sets the length of a longer one, and the difference leaves out the start."""
    listing = subprocess.check_output([ARENA, "games", "openspiel:", "--format", "json"])
    rates = {}
    with on_cores(1):
        for game in [row["game"] for row in json.loads(listing)]:
            few, start = _played(game, 2)
            moves, seconds = _played(game, 2 + max(2, min(1000, 30_000 // few)))
            rates[game] = (moves - few) / max(seconds - start, 1e-3)
    yield Figure(f"the median of {len(rates)} games", f"{median(rates.values()):,.0f} /s")
    for game in sorted(rates, key=rates.__getitem__)[:8]:
        yield Figure(game, f"{rates[game]:,.0f} /s")


def known_results(rounds: int = 50_000) -> Iterator[Figure]:
    import pyspiel

    solver = pyspiel.CFRPlusSolver(pyspiel.load_game("kuhn_poker"))
    for _ in range(5000):
        solver.evaluate_and_update_policy()
    policy = solver.tabular_average_policy().policy_table()
    for name in "ab":
        Path(f"{name}.py").write_text(_CFR.format(policy=policy))
    _, folder = timed_run("a.py", "b.py", "--game", "openspiel:kuhn_poker", "--rounds", rounds)
    # Both hands have the same cards, so a match is one sample of what the first seat earns.
    earned = [
        fmean(hand.scores[number] for number, hand in enumerate(match.hands))
        for match in arena.open_run(folder).matches()
    ]
    mean, margin = fmean(earned), 1.96 * stdev(earned) / len(earned) ** 0.5
    yield Figure(
        "Kuhn poker, the first seat's earnings a hand",
        f"{mean:.4f} ± {margin:.4f}",
        "holds -1/18 = -0.0556",
        abs(mean + 1 / 18) <= margin,
    )

    budgets = 10, 40, 160, 640
    for simulations in budgets:
        Path(f"mcts-{simulations}.py").write_text(_MCTS.format(simulations=simulations))
    bots = [f"mcts-{simulations}.py" for simulations in budgets]
    _, folder = timed_run(*bots, "--game", "openspiel:connect_four", "--rounds", 100)
    ranking = arena.open_run(folder).report()["games"][0]["ranking"]
    yield Figure(
        "Connect Four, Elo by simulations a move",
        ", ".join(f"{row['bot']} {row['elo']:+.0f}" for row in ranking),
        "more rank higher",
        [f"{row['bot']}.py" for row in ranking] == bots[::-1],
    )
