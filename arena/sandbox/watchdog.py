"""A thread that collects the bots' output and ends any that break a limit.

The referee blocks in a plain read, with no timeout to set for each move. Ending a bot's process
is what wakes it.
"""

import contextlib
import selectors
import threading
import time
from collections.abc import Callable

from arena.sandbox.backend import SandboxLost, Selector
from arena.sandbox.watch import Watch

TICK = 0.02
# For each descriptor, what to do when it can be read. False means that it never will be again.
Readers = dict[int, Callable[[], bool]]


class Watchdog:
    def __init__(self, selector: Selector) -> None:
        self._lock = threading.Lock()
        self._watches: dict[Watch, Readers] = {}
        self._selector = selector
        self._closing = False
        self._failure: BaseException | None = None
        self._thread = threading.Thread(target=self._live, name="watchdog", daemon=True)
        self._thread.start()

    def check_alive(self) -> None:
        if self._failure:
            raise SandboxLost(f"the watchdog died of {self._failure!r}")

    def add(self, watch: Watch, readers: Readers) -> None:
        with self._lock:
            self.check_alive()
            self._watches[watch] = readers
            for descriptor in readers:
                self._selector.register(descriptor, selectors.EVENT_READ, watch)

    def remove(self, watch: Watch) -> None:
        with self._lock:
            for descriptor, read in self._watches.pop(watch).items():
                read()  # its last words
                with contextlib.suppress(KeyError):
                    self._selector.unregister(descriptor)

    def read_all(self, timeout: float = 0) -> None:
        ready = self._selector.select(timeout)
        with self._lock:
            for key, _ in ready:
                if key.data in self._watches and not self._watches[key.data][key.fd]():
                    with contextlib.suppress(KeyError):
                        self._selector.unregister(key.fd)

    def close(self) -> None:
        self._closing = True
        self._thread.join()
        self._selector.close()

    def _live(self) -> None:
        try:
            self._patrol()
        except BaseException as error:
            with self._lock:
                self._failure = error
                for watch in self._watches:  # nothing may play unwatched, and the referee must wake
                    watch.abandon()

    def _patrol(self) -> None:
        last = time.monotonic()
        while not self._closing:
            self.read_all(TICK)
            elapsed = time.monotonic() - last
            if elapsed >= TICK:
                last += elapsed
                with self._lock:
                    for watch in self._watches:
                        watch.inspect(elapsed)
