"""A thread that collects the bots' output and ends any that break a limit.

The referee blocks in a plain read, with no timeout to set for each move. Ending a bot's process
is what wakes it.
"""

import contextlib
import selectors
import threading
import time
from collections.abc import Callable

from arena.botside.confine import SCRATCH_LIMIT
from arena.sandbox import machine
from arena.sandbox.backend import Backend, SandboxLost, Selector, ThreadTimes
from arena.sandbox.limits import FaultReason, Forfeit, Limits, Slip, out_of_memory
from arena.sandbox.machine import MOST_THREADS
from arena.sandbox.process import ConfinedProcess

# A long gap between ticks means that we were held up ourselves, perhaps with the whole machine.
_LONGEST_GLANCE, _LONGEST_GAP = 0.06, 0.5
SLEEP_RESERVE = 1.0  # seconds a match that a bot may block beyond its moves' own time
_RESTLESS = 10**7  # CPU nanoseconds between matches, past which a process is not kept
_AUDIT_EVERY = 10**7  # CPU nanoseconds: a process that has not run has not grown
TICK = 0.02
# For each descriptor, what to do when it can be read. False means that it never will be again.
Readers = dict[int, Callable[[], bool]]


class SleepMeter:
    """Takes the larger of two measures, since each is blind to something.

    A look at each tick misses short sleeps: our own waking ends them. What is left of the wall
    time, once running and queueing are taken out, misses a sleeper behind many queueing threads.
    """

    def __init__(self, backend: Backend, pid: int, cpu: int) -> None:
        self._backend, self._pid = backend, pid
        self._first_cpu = self._last_cpu = cpu
        self._threads: dict[str, ThreadTimes] | None = None
        self._wall = self._seen_asleep = self._ran = self._queued = 0.0
        self.seconds = 0.0

    def tick(self, cpu: int, elapsed: float) -> float:
        """Given its CPU clock now, returns the sleep that has come to light since the last tick."""
        awake, before = self._backend.is_awake(self._pid), self.seconds
        self._seen_asleep += 0 if awake else min(elapsed, _LONGEST_GLANCE)
        unexplained = self._unexplained(cpu, min(elapsed, _LONGEST_GAP))
        starved = awake and cpu == self._last_cpu  # a wait shows only once it is over
        self._last_cpu = cpu
        # Time that a hypervisor steals is unexplained too, but is less than it leaves.
        if starved or unexplained < (cpu - self._first_cpu) / 1e9:
            unexplained = 0
        self.seconds = max(before, self._seen_asleep, unexplained)
        return self.seconds - before

    def _unexplained(self, cpu: int, elapsed: float) -> float:
        earlier, self._threads = self._threads, self._backend.thread_times(self._pid)
        if not (earlier and self._threads):
            self._first_cpu = cpu
            return 0
        self._wall += elapsed
        for thread, now in self._threads.items():
            then = earlier.get(thread, ThreadTimes(0, 0))
            self._ran += now.running - then.running
            self._queued += now.queued - then.queued
        used = (cpu - self._first_cpu) / 1e9
        # Threads that came and went between ticks are taken to have queued as the others did.
        return self._wall - used - self._queued * max(used / max(self._ran, 1e-6), 1)


class Watch:
    def __init__(
        self, process: ConfinedProcess, backend: Backend, limits: Limits, most_threads: int
    ) -> None:
        self._most_threads, self._cpu_limit = most_threads, machine.cpu_limit() * 1e9
        self._process, self._backend, self._limits = process, backend, limits
        self._move: int | None = None  # the one in hand at the last tick, by when its clock began
        self._sleep: SleepMeter | None = None  # of that move
        self._match, self._reserve = 0, SLEEP_RESERVE
        self._scratch = machine.ScratchMeter(process.scratch)
        self._audited = 0
        self._loaded_size = 0
        self.most_held = 0  # bytes, at any audit

    def note_loaded(self) -> None:
        """Later growth is measured from its size now."""
        with self._process.lock, contextlib.suppress(OSError):
            self._loaded_size = self._backend.usage(self._process.pid).writable

    def may_start_thread(self, starting: int) -> bool:
        process = self._process
        with process.lock:
            usage = self._backend.usage(process.pid)
            if not process.playing:
                process.stop(None)
            elif usage.threads >= MOST_THREADS:
                process.stop(_too_many_threads())
            elif usage.threads + starting < self._most_threads:
                return True
            else:
                process.was_refused_a_thread = True
            process.spoiled = True
            return False

    def abandon(self) -> None:
        with self._process.lock:
            self._process.stop(None)

    def inspect(self, elapsed: float) -> None:
        process, clock = self._process, self._process.clock
        with process.lock, contextlib.suppress(OSError):  # it has just ended
            if process.verdict:
                process.stop(None)
                return
            # In this order: if the referee starts the next move meanwhile, `spent` errs low.
            now, began = clock.read(), clock.move_began
            spent = now - began
            if not process.playing:
                if spent > _RESTLESS + clock.grace + clock.step:
                    process.stop(None)
            elif spent > clock.allowed + clock.grace + clock.step:
                process.stop(clock.out_of_time())
            elif process.waiting and self._sleep and self._move == began:
                slept = self._sleep.tick(now, elapsed)
                self._charge_sleep(min(slept, self._sleep.seconds - (clock.allowed - spent) / 1e9))
            else:
                self._move = began if process.waiting else None
                self._sleep = SleepMeter(self._backend, process.pid, now)
            if 2 * now > self._cpu_limit:  # the system would kill it in some later match
                process.spoiled = True
            if now - self._audited > _AUDIT_EVERY and not process.verdict:
                self._audited = now
                self._audit()

    def _charge_sleep(self, overrun: float) -> None:
        """Sleep uses up the move's time. What overruns that comes out of the match's reserve."""
        process = self._process
        if self._match != process.matches:
            self._match, self._reserve = process.matches, SLEEP_RESERVE
        self._reserve -= max(overrun, 0)
        if self._reserve < 0:
            detail = f"slept or blocked past the limit of {process.clock.allowed / 1e9:g} s"
            process.stop(Forfeit(FaultReason.TIMEOUT, detail, slip=Slip.ASLEEP))

    def _audit(self) -> None:
        process = self._process
        held = self._backend.usage(process.pid)
        self.most_held = max(self.most_held, held.resident)
        filled = self._scratch_used() if self._limits.sandbox != "off" else 0
        most = self._limits.memory * 2**20
        spare = most + process.spare_memory - self._loaded_size
        grown = held.writable - self._loaded_size if self._loaded_size else 0
        if held.threads > MOST_THREADS:
            process.stop(_too_many_threads())
        elif held.resident > most and self._backend.own_memory(process.pid) > most:
            process.stop(out_of_memory(self._limits.memory))
        elif filled > 1:
            limit = f"{SCRATCH_LIMIT >> 20} MB or {machine.MOST_SCRATCH_FILES} files"
            process.stop(Forfeit(FaultReason.MEMORY, f"filled its scratch folder past {limit}"))
        elif 2 * grown > spare or 2 * held.threads > self._most_threads or 2 * filled > 1:
            process.spoiled = True  # what piles up from match to match should not forfeit one

    def _scratch_used(self) -> float:
        folder, hidden = self._process.scratch, 0
        with contextlib.suppress(OSError):
            hidden = self._backend.hidden_bytes(self._process.pid, folder)
        return self._scratch.share_used(hidden)


def _too_many_threads() -> Forfeit:
    return Forfeit(FaultReason.MEMORY, f"started more than {MOST_THREADS} threads")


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
