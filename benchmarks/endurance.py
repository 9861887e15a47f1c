"""Runs that must end well: among broken bots, when killed again and again, and when damaged."""

import signal
import subprocess
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import Any

import psutil

import arena
from benchmarks.bench import ARENA, Figure, at_most, run_command, timed_run, write_bot

_BROKEN = Path(__file__).parent.parent / "tests" / "data" / "broken_bots"
_KILLS, _DAMAGED, _PAGE = 200, 1000, 4096


def broken_field() -> Iterator[Figure]:
    cost, folder = timed_run(_BROKEN, "random", "greedy", "minimax", "--rounds", 100)
    label = f"100 rounds of {len(arena.open_run(folder).ranking()) - 3} broken bots and 3 sound"
    yield at_most(label, cost.seconds, 120, "{:.0f} s")


def kills() -> Iterator[Figure]:
    """Once a run is finished, the killing goes on in another."""
    field = write_bot("slow", 200), "random", "greedy", "minimax", "--rounds", 1500
    unbroken = _export(timed_run(*field)[1])
    rng, killed, survivors, exports = Random(1), 0, 0, []
    while killed < _KILLS:
        command, folder = run_command(*field)
        status: int | None = 1
        while status:
            run = _start([ARENA, "resume", str(folder)] if _has_begun(folder) else command)
            if killed < _KILLS:
                time.sleep(rng.uniform(0.05, 1.2))
                family = run.children(recursive=True)
                run.kill()
                run.wait()
                survivors += _still_running(family)
            status = run.wait()
            if status not in (0, -signal.SIGKILL):
                raise RuntimeError(f"{folder} could not be resumed")
            killed += status != 0
        exports.append(_export(folder))
    same = exports.count(unbroken)
    label = f"runs whose export is an unbroken one's, after {killed} kills in all"
    yield Figure(label, f"{same} of {len(exports)}", "all", same == len(exports))
    yield at_most("processes left a second later", survivors, 0, "{:.0f}")


def damage() -> Iterator[Figure]:
    """Each copy is read without being checked first, so that a wrong row has its best chance."""
    _, folder = timed_run(_BROKEN / "crashes_now_and_then.py", "random", "greedy", "--rounds", 400)
    run, file, rng = arena.open_run(folder), folder / "run.sqlite", Random(1)
    right, whole = list(run.matches()), file.read_bytes()
    outcomes: Counter[str] = Counter()
    for number in range(_DAMAGED):
        file.write_bytes(_damaged(bytearray(whole), number % 5, rng))
        read: list[Any] = []
        try:
            for match in run.matches():
                read.append(match)
            outcome = "read rightly" if read == right else "wrong"
        except arena.ArenaError:
            outcome = "refused" if all(row == right[row["match"] - 1] for row in read) else "wrong"
        outcomes[outcome] += 1
    for outcome in ("refused", "read rightly"):
        yield Figure(f"of {_DAMAGED:,} damaged databases, {outcome}", str(outcomes[outcome]))
    yield at_most("those that gave a wrong or a missing row", outcomes["wrong"], 0, "{:.0f}")


def _damaged(data: bytearray, kind: int, rng: Random) -> bytearray:
    at, page, other = rng.randrange(len(data)), *rng.sample(range(0, len(data), _PAGE), 2)
    match kind:
        case 0:
            data[at] ^= 1 << rng.randrange(8)
        case 1:  # where a page says how many rows it has, and where they are
            data[page + rng.randrange(120)] ^= 1 << rng.randrange(8)
        case 2:
            del data[rng.choice([at, page, -rng.randint(1, 100)]) :]
        case 3:
            size = len(data[at : at + 512])
            data[at : at + size] = rng.choice([bytes(size), rng.randbytes(size)])
        case _:
            data[page : page + _PAGE] = data[other : other + _PAGE]
    return data


def _export(folder: Path) -> bytes:
    return subprocess.check_output([ARENA, "export", folder])


def _has_begun(folder: Path) -> bool:
    return (folder / "run.sqlite").exists()


def _start(command: list[str]) -> psutil.Popen:
    return psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def _still_running(family: list[psutil.Process]) -> int:
    _, alive = psutil.wait_procs(family, timeout=1)
    running = {
        process.pid
        for process in psutil.process_iter(["status"])
        if process.info["status"] != psutil.STATUS_ZOMBIE
    }
    return sum(process.pid in running for process in alive)
