"""What every benchmark shares: figures, stopwatches, and the `arena` command."""

import contextlib
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path
from typing import NamedTuple

import arena

ARENA = str(Path(sys.executable).with_name("arena"))
INSTANT = "import random\n\ndef play(state):\n    return random.choice(state.legal_moves)\n"
_run_numbers = count(1)
# A process starts with its parent's peak memory, so a small one must stand in between.
_STOPWATCH = """
import os, sys, time
silence = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
began = time.perf_counter()
pid = os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=silence)
_, status, used = os.wait4(pid, 0)
print(time.perf_counter() - began, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)
sys.exit(bool(status))
"""


class Figure(NamedTuple):
    measure: str
    value: str
    target: str = ""
    met: bool = True

    def __str__(self) -> str:
        verdict = self.target and f"{self.target}: {'met' if self.met else '**missed**'}"
        return f"| {self.measure} | {self.value} | {verdict} |"


def at_least(measure: str, value: float, target: float, style: str = "{:.2f}×") -> Figure:
    return Figure(measure, style.format(value), f"≥ {style.format(target)}", value >= target)


def at_most(measure: str, value: float, target: float, style: str = "{:.2f}×") -> Figure:
    return Figure(measure, style.format(value), f"≤ {style.format(target)}", value <= target)


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float  # with every process below it
    peak_megabytes: float  # of the largest process


def cost_of(*command: object) -> Cost:
    words = [sys.executable, "-S", "-c", _STOPWATCH, *map(str, command)]
    done = subprocess.run(words, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{command} failed: {done.stderr}")
    return Cost(*map(float, done.stdout.split()))


def run_command(*arguments: object) -> tuple[list[str], Path]:
    """An `arena run` with a fixed seed, and the folder that it will fill."""
    folder = Path(f"run-{next(_run_numbers)}")
    return [ARENA, "run", *map(str, arguments), "--seed", "1", "--out", str(folder)], folder


def timed_run(*arguments: object) -> tuple[Cost, Path]:
    """The whole command: starting, trials, confinement, storing, rating and report.html."""
    command, folder = run_command(*arguments)
    return cost_of(*command), folder


def moves_in(folder: Path) -> int:
    matches = arena.open_run(folder).matches()
    return sum(len(hand.moves) for match in matches for hand in match.hands)


def write_bot(name: str, microseconds: int = 0) -> Path:
    """A bot that plays at random, after burning this much CPU time on each move."""
    thinking = f"""
import time
choose = play

def play(state):
    until = time.process_time_ns() + {microseconds * 1000}
    while time.process_time_ns() < until:
        pass
    return choose(state)
"""
    path = Path(f"{name}.py")
    path.parent.mkdir(exist_ok=True)
    path.write_text(INSTANT + (thinking if microseconds else ""))
    return path


def per_second(work: Callable[[], int], seconds: float = 2.0) -> float:
    """`work` returns how many things it did. Its first call is a warm-up."""
    work()
    done, began = 0, time.perf_counter()
    while time.perf_counter() < began + seconds:
        done += work()
    return done / (time.perf_counter() - began)


@contextlib.contextmanager
def on_cores(number: int) -> Iterator[None]:
    """Keep this process, and those that it starts, to so many cores."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(cores)[:number])
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)
