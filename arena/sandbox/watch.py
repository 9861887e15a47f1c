"""One process's limits, checked at each of the watchdog's ticks."""

import contextlib

from arena.botside.confine import SCRATCH_LIMIT
from arena.sandbox import machine, scratch
from arena.sandbox.backend import Backend
from arena.sandbox.forfeits import FaultReason, Forfeit, Slip, out_of_memory
from arena.sandbox.limits import Limits
from arena.sandbox.process import ConfinedProcess
from arena.sandbox.share import MOST_THREADS
from arena.sandbox.sleep import SleepMeter

SLEEP_RESERVE = 1.0  # seconds a match that a bot may block beyond its moves' own time
_RESTLESS = 10**7  # CPU nanoseconds between matches, past which a process is not kept
_AUDIT_EVERY = 10**7  # CPU nanoseconds: a process that has not run has not grown


class Watch:
    def __init__(
        self, process: ConfinedProcess, backend: Backend, limits: Limits, most_threads: int
    ) -> None:
        self._most_threads, self._cpu_limit = most_threads, machine.cpu_limit() * 1e9
        self._process, self._backend, self._limits = process, backend, limits
        self._move: int | None = None  # the one in hand at the last tick, by when its clock began
        self._sleep: SleepMeter | None = None  # of that move
        self._match, self._reserve = 0, SLEEP_RESERVE
        self._scratch = scratch.ScratchMeter(process.scratch)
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
            limit = f"{SCRATCH_LIMIT >> 20} MB or {scratch.MOST_SCRATCH_FILES} files"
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
