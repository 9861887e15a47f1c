"""One core: what a bot can do in its time, through the public state and the solver."""

import json
import random
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import arena
from benchmarks import peers
from benchmarks.bench import Figure, at_least, at_most, per_second
from benchmarks.speed import medians, rates_of
from bots._house import minimax

_CONNECT_FOUR = "OpenSpiel's C++ Connect Four"
_HANDS = 21


def _playout_rate(name: str) -> float:
    game, rng = arena.load_game(name), random.Random(1)
    starts = [game.start(game.random_deal(rng)) for _ in range(100)]

    def each_start() -> int:
        played = 0
        for state in starts:
            while legal := state.legal_moves:
                state = state.apply(random.choice(legal))
                played += 1
        return played

    return per_second(each_start)


def playouts() -> Iterator[Figure]:
    games = ("playoff", "combination")
    contenders: dict[str, Callable[[], float]] = {
        **{name: partial(_playout_rate, name) for name in games},
        _CONNECT_FOUR: peers.open_spiel_playouts,
    }
    rates = medians(contenders, 5)
    yield from rates_of(contenders, rates)
    for name in games * (_CONNECT_FOUR in rates):
        yield at_least(f"{name} against Connect Four", rates[name] / rates[_CONNECT_FOUR], 2)


def _search(release: Path | None, *arguments: str) -> Any:
    """With this Arena, or with the Python beside another's command."""
    python = release.with_name("python") if release else sys.executable
    script = Path(__file__).with_name("plain_search.py")
    return json.loads(subprocess.check_output([python, "-P", script, *arguments]))


def alpha_beta(release: Path | None) -> Iterator[Figure]:
    contenders: dict[str, Callable[[], float]] = {"Arena": partial(_search, None)}
    if release:
        contenders["the other Arena"] = partial(_search, release)
    rates = medians(contenders, 5)
    yield from rates_of(contenders, rates)
    if release:
        yield at_least("Arena against the other", rates["Arena"] / rates["the other Arena"], 5)


def _hands_of_minimax() -> Iterator[list[Any]]:
    game: Any = arena.load_game("combination")
    random.seed(1)
    for _ in range(_HANDS):
        line = [game.start(game.random_deal(random))]
        while not line[-1].is_over:
            line.append(line[-1].apply(minimax.play(line[-1])))
        yield line


def endgames(release: Path | None) -> Iterator[Figure]:
    hands = list(_hands_of_minimax())
    for cards, target in ((10, None), (12, 0.1), (14, 2)):
        states = [next(s for s in line if sum(map(len, s.hands)) <= cards) for line in hands]
        positions = json.dumps([(state.deal, list(map(str, state.history))) for state in states])
        times = _search(None, positions)
        label = f"{cards} cards, where the slowest takes {max(times):.2f} s"
        if target:
            yield at_most(label, median(times), target, "{:.3f} s")
            continue
        yield Figure(label, f"{median(times):.4f} s")
        if release:
            before = median(_search(release, positions))
            yield at_least(f"against the other Arena's {before:.2f} s", before / median(times), 40)
