"""The learning environments' speed, and the manual's example of training."""

import json
import os
import random
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import arena
from benchmarks import pages
from benchmarks.bench import Figure, at_least, at_most, cost_of
from benchmarks.speed import medians

_PAGE = "learning.md"
_CONNECT_FOUR, _UNWRAPPED = "PettingZoo's Connect Four", "Connect Four without its wrappers"
_MATCHES = 1000


def _aec_match(env: Any) -> int:
    env.reset()
    steps = 0
    for _ in env.agent_iter():
        seen, _, over, _, _ = env.last()
        env.step(None if over else random.choice(seen["action_mask"].nonzero()[0]))
        steps += not over
    return steps


def _gym_match(env: Any) -> int:
    (_, info), steps, over = env.reset(), 0, False
    while not over:
        _, _, over, _, info = env.step(random.choice(info["action_mask"].nonzero()[0]))
        steps += 1
    return steps


def _rate(match: Callable[[Any], int], env: Any) -> float:
    """Steps in a second of CPU time, with resetting and observing."""
    steps, began = 0, time.process_time()
    while time.process_time() < began + 0.05:
        steps += match(env)
    return steps / (time.process_time() - began)


def environments() -> Iterator[Figure]:
    os.environ["PYGAME_HIDE_SUPPORT_PROMPT"] = "1"
    try:
        from pettingzoo.classic.connect_four import connect_four
    except ImportError:
        yield Figure(_CONNECT_FOUR, "not measured: pip install '.[peers]'")
        return
    contenders: dict[str, Callable[[], float]] = {
        _CONNECT_FOUR: partial(_rate, _aec_match, connect_four.env()),
        _UNWRAPPED: partial(_rate, _aec_match, connect_four.raw_env()),
    }
    for game in arena.game_names():
        contenders[f"{game}, PettingZoo"] = partial(_rate, _aec_match, arena.rl.env(game))
        contenders[f"{game}, Gymnasium"] = partial(_rate, _gym_match, arena.rl.gym(game, "random"))
    rates = medians(contenders, 21)
    for name, rate in rates.items():
        if name in (_CONNECT_FOUR, _UNWRAPPED):
            yield Figure(name, f"{rate:,.0f} steps/s")
        else:
            label = f"{name}: {rate:,.0f} steps/s, against Connect Four"
            yield at_least(label, rate / rates[_CONNECT_FOUR], 1)


def training() -> Iterator[Figure]:
    pages.save_files(_PAGE)
    train, duel = pages.commands(_PAGE)
    cost = cost_of("/usr/bin/env", "OPENBLAS_NUM_THREADS=1", *train)
    yield at_most("training, in CPU time", cost.cpu_seconds, 180, "{:.0f} s")

    found = json.loads(pages.output_of(*duel, "--sandbox=require", "--seed=1", "--format=json"))
    record = "{verdict}: won {wins}, drew {draws}, lost {losses}, forfeited {forfeits}"
    is_met = found["verdict"] == "stronger" and not found["forfeits"] + found["opponent_forfeits"]
    yield Figure("its duel with greedy, confined", record.format(**found), "stronger", is_met)

    bots = ["learner", "greedy"]
    run = arena.run(bots, games="combination", rounds=_MATCHES, seed=2, sandbox="require")
    [row] = [row for row in run.ranking() if row.bot == "learner"]
    yield Figure(f"its share of the points in {_MATCHES:,} matches", f"{row.share:.0%}")
