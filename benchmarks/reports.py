"""Reading large runs. Each is a few real rounds, stored over and over under new numbers."""

import signal
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from arena.store.database import Writer
from benchmarks.bench import ARENA, Figure, at_most, cost_of, run_command, write_bot


def _stretched(rounds: int, *field: object) -> Path:
    """A run of twice as many rounds, stopped half way."""
    command, folder = run_command(*field, "--rounds", 2 * rounds)
    cost_of(*command, "--max-time", 0.01)
    cost_of(ARENA, "resume", folder, "--max-time", 5)
    with Writer(folder) as run:
        real = list(run.records())
        done = real[-1].round
        run.add(
            record._replace(match=record.match + turn * len(real), round=record.round + turn * done)
            for turn in range(1, -(-rounds // done))
            for record in real
            if record.round + turn * done <= rounds
        )
    return folder


def reports() -> Iterator[Figure]:
    million = _stretched(1_000_000, write_bot("a"), write_bot("b"))
    for number in range(500):
        write_bot(f"field/bot{number}")
    gauntlet = _stretched(100, "field", "--gauntlet", "bot0")
    for label, folder in (("1,000,000 matches", million), ("a gauntlet of 500 bots", gauntlet)):
        for form in ("table", "html"):
            cost = cost_of(ARENA, "report", folder, "--format", form)
            figure = f"{cost.seconds:.1f} s, {cost.peak_megabytes:.0f} MB"
            yield Figure(f"`report --format {form}` of {label}", figure)

    quiet = subprocess.DEVNULL
    with subprocess.Popen([ARENA, "resume", million], stdout=quiet, stderr=subprocess.PIPE) as run:
        assert run.stderr and any(b"/s" in line for line in run.stderr)  # it is under way
        began = time.perf_counter()
        run.send_signal(signal.SIGINT)
        run.communicate()
    yield at_most(
        "from Ctrl-C to the ranking, at a million", time.perf_counter() - began, 2, "{:.1f} s"
    )
