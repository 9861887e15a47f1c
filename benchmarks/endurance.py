"""Runs that must end well: among broken bots, and when killed again and again."""

import signal
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path
from random import Random

import psutil

import arena
from benchmarks.bench import ARENA, Figure, at_most, run_command, timed_run, write_bot

_BROKEN = Path(__file__).parent.parent / "tests" / "data" / "broken_bots"
_KILLS = 20


def broken_field() -> Iterator[Figure]:
    cost, folder = timed_run(_BROKEN, "random", "greedy", "minimax", "--rounds", 100)
    label = f"100 rounds of {len(arena.open_run(folder).ranking()) - 3} broken bots and 3 sound"
    yield at_most(label, cost.seconds, 120, "{:.0f} s")


def kills() -> Iterator[Figure]:
    field = write_bot("slow", 200), "random", "greedy", "minimax", "--rounds", 6000
    _, unbroken = timed_run(*field)
    command, folder = run_command(*field)
    rng, cut_short, survivors = Random(1), 0, 0
    for _ in range(_KILLS):
        run = _start([ARENA, "resume", str(folder)] if _has_begun(folder) else command)
        time.sleep(rng.uniform(0.05, 1.2))
        family = run.children(recursive=True)
        run.kill()
        cut_short += run.wait() != 0
        survivors += _still_running(family)
    yield Figure("runs killed midway", str(cut_short), str(_KILLS), cut_short == _KILLS)
    yield at_most("processes left a second later", survivors, 0, "{:.0f}")

    run = _start([ARENA, "resume", str(folder)])
    time.sleep(2)
    began = time.perf_counter()
    run.send_signal(signal.SIGINT)
    run.wait()
    yield at_most("from Ctrl-C to the ranking", time.perf_counter() - began, 2, "{:.1f} s")

    arena.resume(folder)
    exports = {subprocess.check_output([ARENA, "export", run]) for run in (folder, unbroken)}
    same = len(exports) == 1
    yield Figure(
        "the export, against an unbroken run's", "same" if same else "differs", "same", same
    )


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
