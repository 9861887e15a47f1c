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

from arena.sandbox.process import ConfinedProcess
from arena.sandbox.watch import Watch

TICK = 0.02
OnOutput = Callable[[bytes], None]


class Watchdog:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._watches: dict[ConfinedProcess, Watch] = {}
        self._listeners: dict[ConfinedProcess, OnOutput] = {}
        self._outputs = selectors.DefaultSelector()
        self._closing = False
        self._thread = threading.Thread(target=self._patrol, name="watchdog", daemon=True)
        self._thread.start()

    def add(self, process: ConfinedProcess, watch: Watch, on_output: OnOutput) -> None:
        with self._lock:
            self._watches[process], self._listeners[process] = watch, on_output
            self._outputs.register(process.output, selectors.EVENT_READ, process)

    def remove(self, process: ConfinedProcess) -> None:
        with self._lock:
            self._collect(process)
            del self._watches[process], self._listeners[process]
            with contextlib.suppress(KeyError):
                self._outputs.unregister(process.output)

    def collect_output(self, timeout: float = 0) -> None:
        ready = self._outputs.select(timeout)
        with self._lock:
            for key, _ in ready:
                if key.data in self._watches:
                    self._collect(key.data)

    def close(self) -> None:
        self._closing = True
        self._thread.join()
        self._outputs.close()

    def _collect(self, process: ConfinedProcess) -> None:
        with contextlib.suppress(BlockingIOError, KeyError):
            if data := os.read(process.output, 65_536):
                self._listeners[process](data)
            else:
                self._outputs.unregister(process.output)

    def _patrol(self) -> None:
        last = time.monotonic()
        while not self._closing:
            self.collect_output(TICK)
            elapsed = time.monotonic() - last
            if elapsed >= TICK:
                last += elapsed
                with self._lock:
                    for watch in self._watches.values():
                        # A long gap means that we were held up ourselves, and saw nothing.
                        watch.inspect(min(elapsed, 3 * TICK))
