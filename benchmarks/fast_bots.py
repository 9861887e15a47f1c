"""What each way in docs/fast-bots.md gains, on the referee's own clock, with every bot confined."""

import runpy
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

import numpy as np

import arena
from arena.store.database import open_checked
from benchmarks import pages
from benchmarks.bench import ARENA, Figure, run_command

_PAGE = "fast-bots.md"
_OPTIONS = "--game combination-piles --rounds 6 --move-time 60 --workers 1 --sandbox require"
# Added to plain.py. ARENA_PURE would slow its opponent too, so it makes a Python state itself.
_WITHOUT_CORE = """
from arena.games.combination.state import opening

search = play


def play(state):
    in_python = opening(state._start)
    for move in state.history:
        in_python = in_python.apply(move)
    return search(in_python)
"""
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
_SEARCHES = {
    "the compiled state": "plain.py",
    "the compiled state and a table": "table.py",
    "Numba": "with_numba",
    "a C library": "with_c",
    "a C program": "program",
}
_NETWORKS = {"a network in NumPy": "in_numpy", "a network in ONNX Runtime": "with_onnx"}


def _gains(baseline: str, ways: dict[str, str], *options: str) -> Iterator[Figure]:
    """Each plays the baseline itself, so that a noisy spell falls on both alike."""
    expected = None
    for name, bot in ways.items():
        command, folder = run_command(f"new={bot}", f"old={baseline}", *_OPTIONS.split(), *options)
        pages.output_of(*command)
        with open_checked(folder) as database:
            records, names = list(database.records()), database.names
        if faults := [record.first_fault for record in records if record.faults]:
            raise RuntimeError(f"{name} or its baseline forfeited: {faults[0]}")
        moves = [record.all_moves() for record in records]
        if moves != (expected := expected or moves):
            raise RuntimeError(f"{name} played other moves, so it did not do the same job")
        milliseconds = dict.fromkeys(names, 0.0)
        for record in records:
            for player, timing in zip(record.players, record.timings, strict=True):
                assert timing
                milliseconds[names[player]] += timing.mean / 1000 / len(records)
        new, old = milliseconds["new"], milliseconds["old"]
        yield Figure(f"{name}: {new:.3g} ms a move, against {old:.3g} ms", f"{old / new:.1f}×")


def _write_baselines() -> None:
    Path("no_core.py").write_text(Path("plain.py").read_text() + _WITHOUT_CORE)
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
    for command in pages.commands(_PAGE):  # its checks hold each bot to the default limits
        pages.output_of(*command, *["--sandbox=require"] * (command[0] == ARENA))
    _write_baselines()
    yield from _gains("no_core.py", _SEARCHES)
    deeper = {"a table against none, five moves deep": "table.py"}
    yield from _gains("plain.py", deeper, "--set=new.depth=5", "--set=old.depth=5")
    yield from _gains("in_python", _NETWORKS)
