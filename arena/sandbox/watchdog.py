"""A thread that collects the bots' output and ends any that break a limit.

The referee blocks in a plain read, with no timeout to set for each move. Ending a bot's process
is what wakes it.
"""

import contextlib
import os
import selectors
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

from arena.botside.confine import SCRATCH_LIMIT
from arena.sandbox import process_stats
from arena.sandbox.limits import FaultReason, Forfeit, Limits
from arena.sandbox.process import BotProcess

TICK = 0.02
MOST_THREADS = 256
_RESTLESS = 10**7  # CPU nanoseconds between matches, past which a process is not kept
_AUDIT_EVERY = 10**7  # CPU nanoseconds: a process that has not run has not grown


@dataclass
class _Watch:
    output: Callable[[bytes], None]
    move: int | None = None  # the move in hand at the last tick, known by when its clock started
    asleep: float = 0.0
    audited: int = 0
    loaded_size: int = 0
    resident: int = 0


class Watchdog:
    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self.lock = threading.Lock()
        self._watches: dict[BotProcess, _Watch] = {}
        self._outputs = selectors.DefaultSelector()
        self._closing = False
        self._thread = threading.Thread(target=self._watch, name="watchdog", daemon=True)
        self._thread.start()

    def add(self, process: BotProcess, output: Callable[[bytes], None]) -> None:
        with self.lock:
            self._watches[process] = _Watch(output)
            self._outputs.register(process.output, selectors.EVENT_READ, process)

    def loaded(self, process: BotProcess) -> None:
        """Note its size now, against which later growth is measured."""
        with contextlib.suppress(OSError):
            self._watches[process].loaded_size = process_stats.usage(process.pid).address_space

    def remove(self, process: BotProcess) -> None:
        with self.lock:
            self._collect(process)
            del self._watches[process]
            with contextlib.suppress(KeyError):
                self._outputs.unregister(process.output)

    def resident(self) -> int:
        """Bytes of memory that the watched processes held when last audited."""
        return sum(watch.resident for watch in self._watches.values())

    def collect_output(self, timeout: float = 0) -> None:
        ready = self._outputs.select(timeout)
        with self.lock:
            for key, _ in ready:
                if key.data in self._watches:
                    self._collect(key.data)

    def close(self) -> None:
        self._closing = True
        self._thread.join()
        self._outputs.close()

    def _collect(self, process: BotProcess) -> None:
        with contextlib.suppress(BlockingIOError, KeyError):
            if data := os.read(process.output, 65_536):
                self._watches[process].output(data)
            else:
                self._outputs.unregister(process.output)

    def _watch(self) -> None:
        last = time.monotonic()
        while not self._closing:
            self.collect_output(TICK)
            elapsed = time.monotonic() - last
            if elapsed >= TICK:
                last += elapsed
                with self.lock:
                    for process, watch in self._watches.items():
                        with contextlib.suppress(OSError):  # it has just ended
                            # A long gap means that we were held up ourselves, and saw nothing.
                            self._inspect(process, watch, min(elapsed, 3 * TICK))

    def _inspect(self, process: BotProcess, watch: _Watch, elapsed: float) -> None:
        if process.verdict:
            process.stop(None)
            return
        # In this order: if the referee starts the next move meanwhile, `spent` errs low.
        allowed, now, started = process.allowed, process.clock(), process.clock_started
        spent = now - started
        if not process.playing:
            if spent > _RESTLESS:
                process.stop(None)
        elif spent > allowed:
            process.stop(process.out_of_time())
        elif process.asked and watch.move == started:
            self._check_sleep(process, watch, (allowed - spent) / 1e9, elapsed)
        else:
            watch.move, watch.asleep = started if process.asked else None, 0.0
        if now - watch.audited > _AUDIT_EVERY and not process.verdict:
            watch.audited = now
            self._audit(process, watch)

    def _check_sleep(self, process: BotProcess, watch: _Watch, left: float, elapsed: float) -> None:
        """Sleep uses up the move's time, then the match's reserve. Waiting for a core is free."""
        if not process_stats.is_awake(process.pid):
            watch.asleep += elapsed
            if watch.asleep > left:
                process.reserve -= elapsed
            if process.reserve < 0:
                limit = f"{process.allowed / 1e9:g} s"
                process.stop(
                    Forfeit(FaultReason.TIMEOUT, f"slept or blocked past the limit of {limit}")
                )

    def _audit(self, process: BotProcess, watch: _Watch) -> None:
        held = process_stats.usage(process.pid)
        watch.resident = held.resident
        confined = self._limits.sandbox != "off"
        scratch = process_stats.scratch_used(process.pid, process.scratch) if confined else 0
        spare = self._limits.memory * 2**20 - watch.loaded_size
        grown = held.address_space - watch.loaded_size if watch.loaded_size else 0
        if held.threads > MOST_THREADS:
            process.stop(Forfeit(FaultReason.MEMORY, f"started more than {MOST_THREADS} threads"))
        elif scratch > 1:
            limit = f"{SCRATCH_LIMIT >> 20} MB or {process_stats.MOST_SCRATCH_FILES} files"
            process.stop(Forfeit(FaultReason.MEMORY, f"filled its scratch folder past {limit}"))
        elif 2 * grown > spare or 2 * held.threads > MOST_THREADS or 2 * scratch > 1:
            process.spoiled = True  # what piles up from match to match should not forfeit one
