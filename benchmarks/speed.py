"""One core: moves through the harness, moves through the rules, and the cost of starting."""

import contextlib
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from importlib.util import find_spec
from itertools import product
from pathlib import Path
from statistics import median

from arena.entries import snapshot
from arena.entries.discovery import Finder
from arena.referee.config import referee_config
from arena.referee.players import Bot
from arena.referee.referee import Referee
from arena.sandbox.limits import Limits
from benchmarks import peers
from benchmarks.bench import (
    ARENA,
    INSTANT,
    Figure,
    at_least,
    at_most,
    cost_of,
    moves_in,
    on_cores,
    run_command,
    write_bot,
)

_OURS = "Arena, confined processes, a whole `arena run` of 20,000 rounds"
_RELEASE = "the other Arena, on the same run"
_PIPE = "bare pipe round trip between two Pythons"
_FASTCHESS = "fastchess, Python bots in processes of their own"
_OURS_IN_C = "Arena, the same with bots in C"
_FASTCHESS_IN_C = "fastchess, bots in C"
_OPEN_SPIEL = "OpenSpiel, Python game, bots in its own process"


def medians(contenders: Mapping[str, Callable[[], float]], turns: int) -> dict[str, float]:
    """They take turns on one core, so that a noisy spell falls on all alike."""
    readings = defaultdict(list)
    with on_cores(1):
        for _ in range(turns):
            for name, measure in contenders.items():
                with contextlib.suppress(ImportError):
                    readings[name].append(measure())
    return {name: median(taken) for name, taken in readings.items() if taken}


def rates_of(
    contenders: dict[str, Callable[[], float]], rates: dict[str, float]
) -> Iterator[Figure]:
    for name in contenders:
        yield Figure(name, f"{rates[name]:,.0f} /s" if name in rates else "not installed")


def moves(fastchess: Path | None, release: Path | None) -> Iterator[Figure]:
    for name in "ab":
        write_bot(name)
        cost_of(ARENA, "new", f"{name}.c")
    cost_of(ARENA, "run", "a.c", "b.c", "--rounds", 1)  # which builds them

    def ours(program: Path | str = ARENA, suffix: str = "py") -> float:
        command, folder = run_command(f"a.{suffix}", f"b.{suffix}", "--rounds", 20_000)
        seconds = cost_of(program, *command[1:]).seconds
        return moves_in(folder) / seconds

    contenders: dict[str, Callable[[], float]] = {
        _PIPE: peers.pipe_round_trips,
        _OURS: ours,
        _OURS_IN_C: partial(ours, ARENA, "c"),
        **({_RELEASE: partial(ours, release)} if release else {}),
        **({_FASTCHESS: partial(peers.fastchess, fastchess)} if fastchess else {}),
        **({_FASTCHESS_IN_C: partial(peers.fastchess, fastchess, in_c=True)} if fastchess else {}),
        _OPEN_SPIEL: peers.open_spiel,
        "OpenSpiel, C++ game, bots in its own process": partial(peers.open_spiel, "tic_tac_toe"),
        "PettingZoo, bots in its own process": peers.pettingzoo,
        "kaggle-environments, bots in its own process": peers.kaggle,
    }
    rates = medians(contenders, 5)
    yield from rates_of(contenders, rates)
    yield at_least("Arena against the pipe", rates[_OURS] / rates[_PIPE], 0.25, "{:.1%}")
    for name, own, peer, target in (
        ("fastchess, in Python", _OURS, _FASTCHESS, 2),
        ("fastchess, in C", _OURS_IN_C, _FASTCHESS_IN_C, 2),
        ("OpenSpiel in Python", _OURS, _OPEN_SPIEL, 1),
    ):
        if peer in rates:
            yield at_least(f"Arena against {name}", rates[own] / rates[peer], target)


def fairness(release: Path | None) -> Iterator[Figure]:
    """CPU time of runs that start many processes."""
    for name in ("a", "b", *(f"field/bot{number}" for number in range(100))):
        write_bot(name)
    for library, name in product(("numpy", "torch"), "ab"):
        Path(f"{library}_{name}.py").write_text(f"import {library}\n{INSTANT}")
    for words, turns in (
        ("a.py b.py --fresh --rounds 1000", 5),
        ("numpy_a.py numpy_b.py --fresh --rounds 300", 3),
        ("torch_a.py torch_b.py --fresh --rounds 60", 1),
        ("a.py b.py --rounds 20000", 5),
        ("--rounds 1000", 3),
        ("field --rounds 20", 1),
        ("field --rounds 2 --pairing adaptive", 5),
    ):
        if "torch" in words and not find_spec("torch"):
            continue
        programs = {"ours": ARENA, **({"other": str(release)} if release else {})}
        timers = {name: partial(_cpu_seconds, each, words) for name, each in programs.items()}
        seconds = medians(timers, turns)
        yield Figure(f"`run {words}`", " and ".join(f"{each:.1f} s" for each in seconds.values()))


def _cpu_seconds(program: str, words: str) -> float:
    return cost_of(program, *run_command(*words.split())[0][1:]).cpu_seconds


def programs() -> Iterator[Figure]:
    """Two starters in C, which answer at once, beside two Python bots that do."""
    for name in "ab":
        write_bot(name)
        cost_of(ARENA, "new", f"{name}.c")

    def rate(suffix: str, game: str, rounds: int) -> float:
        command, folder = run_command(
            f"a.{suffix}", f"b.{suffix}", "--game", game, "--rounds", rounds
        )
        seconds = cost_of(*command).seconds
        return moves_in(folder) / seconds

    for game, rounds in (("playoff", 10_000), ("combination", 3000)):
        rates = medians({each: partial(rate, each, game, rounds) for each in ("c", "py")}, 3)
        yield Figure(
            f"{game}: C, and Python", f"{rates['c']:,.0f}, {rates['py']:,.0f} moves a second"
        )
        yield at_least(f"{game}: C against Python", rates["c"] / rates["py"], 1)


def starting() -> Iterator[Figure]:
    def command(*words: str) -> Callable[[], float]:
        return lambda: cost_of(*words).seconds

    with Finder(Path("bots"), print) as finder:
        [entry] = snapshot.enter([finder.one(write_bot("a"))], Path("run"))
    config = referee_config(["playoff"], Path("run"), Limits(sandbox="require"), [])
    bot = Bot(0, entry, 0)

    def bot_in(referee: Referee) -> float:
        began = time.perf_counter()
        referee.load(bot)
        referee.retire(bot)
        return time.perf_counter() - began

    def first_bot() -> float:
        began = time.perf_counter()
        with Referee(config) as referee:
            referee.load(bot)
            return time.perf_counter() - began

    with on_cores(1), Referee(config) as running:
        tasks: dict[str, tuple[Callable[[], float], int]] = {
            "`arena --help`": (command(ARENA, "--help"), 16),
            "`import arena`": (command(sys.executable, "-c", "import arena"), 3),
            "a referee's first confined bot, with its fork server": (first_bot, 6),
            "each confined bot after that": (partial(bot_in, running), 6),
        }
        timers = {name: timer for name, (timer, _) in tasks.items()}
        seconds = medians({"bare": command(sys.executable, "-c", "pass"), **timers}, 21)
    yield Figure("`python -c pass`", f"{seconds['bare'] * 1000:.1f} ms")
    for name, (_, target) in tasks.items():
        label = f"{name}, {seconds[name] * 1000:.1f} ms"
        yield at_most(label, seconds[name] / seconds["bare"], target, "{:.1f}×")
