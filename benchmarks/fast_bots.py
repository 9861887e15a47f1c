"""What each way in docs/fast-bots.md gains, on the referee's own clock, with every bot confined."""

import runpy
from collections import defaultdict
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from statistics import mean, median
from typing import NamedTuple

import numpy as np

import arena
from arena.store.database import open_checked
from benchmarks import pages
from benchmarks.bench import Figure, at_least, run_command

_PAGE = "fast-bots.md"
_ROUNDS, _TURNS = 4, 3
# The page's network without ONNX, for comparison.
_NETWORK = """
from operator import mul

import numpy as np

import arena

first, second = np.load("first.npy"), np.load("second.npy")
columns, last = first.T.tolist(), second.tolist()


def in_python(positions):
    middles = [[max(sum(map(mul, row, each)), 0) for each in columns] for row in positions.tolist()]
    return [sum(map(mul, middle, last)) for middle in middles]


def in_numpy(positions):
    return np.maximum(positions @ first, 0) @ second


def play(state):
    moves = state.legal_moves
    positions = np.array([arena.rl.observe(state.apply(move), state.player) for move in moves])
    return moves[np.argmax({scores}(positions))]
"""


class Way(NamedTuple):
    name: str
    bot: str
    is_pure: bool = False
    move_time: int = 1  # only a baseline gets more than the default


_SEARCHES = (
    Way("search: plain Python, without the core", "plain.py", is_pure=True, move_time=20),
    Way("search: the compiled state", "plain.py"),
    Way("search: the compiled state and a table", "table.py"),
    Way("search: Numba", "with_numba"),
    Way("search: a C library", "with_c"),
    Way("search: a C program", "program"),
)
_NETWORKS = (
    Way("network: plain Python", "in_python", move_time=20),
    Way("network: NumPy", "in_numpy"),
    Way("network: ONNX Runtime", "with_onnx"),
)


def _play(way: Way) -> tuple[float, list[object]]:
    """Its mean CPU milliseconds for a move, and its matches' moves."""
    options = f"--game combination-piles --rounds {_ROUNDS} --move-time {way.move_time} --workers 1"
    command, folder = run_command(f"bot={way.bot}", "greedy", *options.split(), "--sandbox=require")
    pages.output_of(*command, ARENA_PURE=str(int(way.is_pure)))
    with open_checked(folder) as database:
        records, place = list(database.records()), database.names.index("bot")
    if faults := [record.first_fault for record in records if record.faults]:
        raise RuntimeError(f"{way.name} had a forfeit: {faults[0]}")
    timings = [record.timings[record.players.index(place)] for record in records]
    milliseconds = mean(timing.mean for timing in timings if timing) / 1000
    return milliseconds, [record.all_moves() for record in records]


def _compare(baseline: Way, *ways: Way) -> Iterator[Figure]:
    """They take turns, so that a noisy spell falls on all alike."""
    readings, moves = defaultdict(list), {}
    for way in (baseline, *ways) * _TURNS:
        milliseconds, moves[way] = _play(way)
        readings[way].append(milliseconds)
        if moves[way] != moves[baseline]:
            raise RuntimeError(f"{way.name} played other moves, so it did not do the same job")
    times = {way: median(taken) for way, taken in readings.items()}
    yield Figure(baseline.name, f"{times[baseline]:.3g} ms a move")
    for way in ways:
        label = f"{way.name}, {times[way]:.3g} ms a move"
        yield at_least(label, times[baseline] / times[way], 1, "{:.1f}×")


def _write_other_networks() -> None:
    made = runpy.run_path("make_model.py")
    for name in ("in_python", "in_numpy"):
        Path(name).mkdir()
        Path(name, "bot.py").write_text(_NETWORK.format(scores=name))
        for layer in ("first", "second"):
            np.save(Path(name, layer), made[layer])


def fast_bots() -> Iterator[Figure]:
    if not (arena.compiled and all(map(find_spec, ("numba", "onnx", "onnxruntime")))):
        yield Figure("fast bots", "not measured: they need gcc and pip install '.[fast-bots]'")
        return
    pages.save_files(_PAGE)
    for command in pages.commands(_PAGE):
        pages.output_of(*command)
    _write_other_networks()
    yield from _compare(*_SEARCHES)
    yield from _compare(*_NETWORKS)
