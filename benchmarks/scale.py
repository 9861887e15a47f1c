"""More cores, more bots and more matches."""

import contextlib
import pickle
import resource
import subprocess
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from statistics import median

import psutil

from arena.pairing.round_robin import RoundRobin
from arena.pairing.seeds import Dealer
from arena.store.database import Database, Writer, create_database
from benchmarks.bench import (
    ARENA,
    Figure,
    at_least,
    at_most,
    cost_of,
    on_cores,
    run_command,
    timed_run,
    write_bot,
)


def workers() -> Iterator[Figure]:
    with on_cores(2):
        for kind, thinking, rounds in (("instant", 0, 100_000), ("thinking", 1000, 1000)):
            field = write_bot("a", thinking), write_bot("b", thinking), "--rounds", rounds
            gains = [
                timed_run(*field, "--workers", 1)[0].seconds
                / timed_run(*field, "--workers", 2)[0].seconds
                for _ in range(3)
            ]
            label = f"two workers against one, {kind} bots, {rounds:,} rounds"
            yield at_least(label, median(gains), 1.8)

        field = write_bot("a", 1000), write_bot("b", 1000), "--rounds", 500
        for each in (1, 2):
            commands = [run_command(*field, "--workers", each)[0] for _ in range(2)]
            with ThreadPoolExecutor() as threads:
                first, second = threads.map(lambda command: cost_of(*command), commands)
            yield Figure(
                f"two runs at once, `--workers {each}` each",
                f"{first.seconds:.1f} s and {second.seconds:.1f} s",
            )


def busy_cores() -> Iterator[Figure]:
    with on_cores(2):
        quick = [write_bot(f"quick{number}", 100) for number in range(5)]
        cost, _ = timed_run(*quick, write_bot("slow", 10_000), "--rounds", 100)
        busy = cost.cpu_seconds / cost.seconds / 2
        yield at_least("cores busy, with one of six bots 100 times slower", busy, 0.9, "{:.0%}")

        mixed = [write_bot(f"mixed{n}", (100, 1000, 10_000)[n % 3]) for n in range(12)]
        for pairing, rounds in (("adaptive", 100), ("swiss", 100), ("knockout", 80)):
            cost, _ = timed_run(*mixed, "--pairing", pairing, "--rounds", rounds)
            label = f"cores busy, {pairing}, with 12 bots that think for 0.1, 1 and 10 ms"
            yield at_least(label, cost.cpu_seconds / cost.seconds / 2, 0.9, "{:.0%}")


def large_field() -> Iterator[Figure]:
    bots = [write_bot(f"field/bot{number}") for number in range(100)]
    limit = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (256, limit[1]))
    try:
        two, _ = timed_run(*bots[:2], "--rounds", 99_000)
        hundred, folder = timed_run("field", "--rounds", 20)
        processes, megabytes = _largest_family(run_command("field", "--rounds", 20)[0])
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limit)
    yield Figure("99,000 matches among 100 bots, with 256 open files", f"{hundred.seconds:.1f} s")
    yield at_least("its rate against two bots'", two.seconds / hundred.seconds, 0.5)
    yield Figure("most processes, and their memory (PSS)", f"{processes}, {megabytes:.0f} MB")
    size = (folder / "report.html").stat().st_size / 1e6
    yield at_most("its report.html", size, 5, "{:.1f} MB")


def _largest_family(command: list[str]) -> tuple[int, float]:
    processes = memory = 0
    with psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as run:
        while run.poll() is None:
            with contextlib.suppress(psutil.Error):  # one ended while we looked
                family = [run, *run.children(recursive=True)]
                processes = max(processes, len(family))
                memory = max(memory, sum(member.memory_full_info().pss for member in family))
            time.sleep(0.1)
    return processes, memory / 2**20


def million_matches() -> Iterator[Figure]:
    costs = []
    for rounds in (100_000, 1_000_000):
        played, folder = timed_run(write_bot("a"), write_bot("b"), "--rounds", rounds)
        read = {name: cost_of(ARENA, name, folder) for name in ("report", "export")}
        costs.append({"run": played, **read})
    for name, large in costs[1].items():
        small = costs[0][name]
        label = f"`{name}`, 1,000,000 matches against 100,000"
        yield at_most(f"{label}: time, {large.seconds:.1f} s", large.seconds / small.seconds, 11)
        growth = large.peak_megabytes / small.peak_megabytes
        yield at_most(f"{label}: peak memory, {large.peak_megabytes:.0f} MB", growth, 1.5)
    size = (folder / "run.sqlite").stat().st_size / rounds
    yield at_most("a PLAY-OFF match on disk", size, 120, "{:.0f} bytes")


def writer() -> Iterator[Figure]:
    """What the one director spends on a match, however many referees there are."""
    for game in ("playoff", "combination"):
        bots = [write_bot(f"field/bot{number}") for number in range(20)]
        _, folder = timed_run(*bots, "--game", game, "--rounds", 100)
        seconds = median(map(partial(_direct_again, folder), range(5)))
        yield Figure(f"the director's time for a match of {game}", f"{seconds * 1e6:.1f} µs")


def _direct_again(folder: Path, attempt: int) -> float:
    """Schedule, send, receive and store a run's matches, a round at a time, with no play."""
    copy = Path(f"{folder}-{attempt}")
    copy.mkdir()
    with Database(folder) as run:
        assert run.lineup is not None
        pairing = RoundRobin(run.settings, run.lineup, run.names)
        dealer = Dealer(run.settings, run.entries)
        firsts = range(1, pairing.planned, size := pairing.planned // pairing.rounds)
        replies = [pickle.dumps(list(run.records(first, first + size - 1))) for first in firsts]
        create_database(copy, run.settings, run.entries, run.provenance)
    with Writer(copy) as database:
        began = time.perf_counter()
        for reply in replies:
            pickle.dumps(list(map(dealer.fixture, pairing.next_round())))
            database.add(pickle.loads(reply))
        return (time.perf_counter() - began) / pairing.planned
