"""Starts confined processes, has them watched, and ends them."""

import os
import sys
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Self

from arena.botside import private_copy
from arena.botside.confine import FILES
from arena.botside.orders import Confinement, Layout, Program, ServerSetup
from arena.errors import ArenaError
from arena.sandbox.backend import Backend, SandboxLost
from arena.sandbox.limits import Limits
from arena.sandbox.machine import Disturbances, Share, TooFewThreads
from arena.sandbox.process import ConfinedProcess
from arena.sandbox.watchdog import Readers, Watch, Watchdog
from arena.system import is_portable


def _backend_for_this_system(setup: ServerSetup) -> Backend:
    if sys.platform == "win32":
        from arena.sandbox.windows import WindowsBackend

        return WindowsBackend(setup)
    if not is_portable():
        from arena.sandbox.linux import LinuxBackend

        return LinuxBackend(setup)
    from arena.sandbox.posix import PosixBackend

    return PosixBackend(setup)


class Sandbox:
    def __init__(self, setup: ServerSetup, limits: Limits, share: Share) -> None:
        self.limits, self.share = limits, share
        self._backend = _backend_for_this_system(setup)
        self._watchdog = Watchdog(self._backend.selector())
        self.disturbances = Disturbances(self._backend.scratch)
        self._watches: dict[ConfinedProcess, Watch] = {}
        self.guards_files = False  # until the probe has shown it
        probe, self.not_enforced = self._start(Layout())
        probe.close()
        self.guards_files = limits.sandbox != "off" and FILES not in self.not_enforced
        if self.not_enforced and limits.sandbox == "require":
            self.close()
            raise ArenaError(
                "--sandbox require cannot be met: this system does not restrict "
                f"{'; '.join(self.not_enforced)}. Use Linux 5.13 or later with Landlock and "
                "libseccomp, or --sandbox auto if you trust the bots."
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def start(
        self,
        entry: Layout,
        on_output: Callable[[bytes], None],
        program: Program | None = None,
        libraries: Sequence[str] = (),
    ) -> ConfinedProcess:
        """A process with its own copy of the entry, and its clock running for loading."""
        process, not_enforced = self._start(entry, program, libraries)
        if not_enforced != self.not_enforced:
            raise SandboxLost("a bot's process could not be confined like the others")
        watch = self._watches[process] = Watch(
            process, self._backend, self.limits, self.share.threads
        )
        readers: Readers = {process.output: partial(process.pass_output, on_output)}
        if (gate := process.thread_gate) is not None:
            from arena.sandbox.linux import ThreadGate  # only Linux has one

            readers[gate] = ThreadGate(gate, watch.may_start_thread).answer
        self._watchdog.add(watch, readers)
        return process

    def note_loaded(self, process: ConfinedProcess) -> None:
        self._watches[process].note_loaded()

    def end(self, process: ConfinedProcess) -> None:
        self._watchdog.remove(self._watches.pop(process))
        self.disturbances.note_end(process.clock.move_began / 1e9)
        if process.was_refused_a_thread and self.share.can_grow:
            raise TooFewThreads("A bot needs more threads than its share.")
        process.close()

    def follow_suspension(self) -> None:
        """Take this process's signals for job control, so that no bot runs on after Ctrl-Z."""
        self._backend.follow_suspension(
            lambda: [process.pid for process in self._watches], self.disturbances.note_pause
        )

    def check_alive(self) -> None:
        """Raises SandboxLost if the limits are no longer being kept."""
        self._watchdog.check_alive()

    def peak_memory(self, process: ConfinedProcess) -> int:
        """The most bytes that it is known to have held."""
        try:
            return max(self._backend.peak_memory(process.pid), self._watches[process].most_held)
        except OSError:
            return self._watches[process].most_held

    def collect_output(self) -> None:
        self._watchdog.read_all()

    def take_output(self, process: ConfinedProcess) -> bytes:
        """All that it has printed since the last call."""
        self._watchdog.read_all()
        return process.take_output()

    def pids(self) -> list[int]:
        return [*self._backend.helpers, *(process.pid for process in self._watches)]

    def close(self) -> None:
        self._backend.close()
        self._watchdog.close()
        for process in self._watches:
            process.close_pipes()
        self._watches.clear()

    def _start(
        self, entry: Layout, program: Program | None = None, libraries: Sequence[str] = ()
    ) -> tuple[ConfinedProcess, list[str]]:
        if sys.getfilesystemencoding() != "utf-8" and not (entry.home + entry.main).isascii():
            # A bot's process is in UTF-8 mode, so it would not find its files, and would forfeit.
            raise ArenaError(
                f"This locale cannot spell {entry.main}. Start Python with PYTHONUTF8=1."
            )
        folder = self._backend.prepare(libraries, self.limits.memory)
        began, scratch = time.monotonic(), os.path.join(folder, os.urandom(6).hex())
        os.mkdir(scratch, 0o700)
        has_links = private_copy.lay_out(entry, scratch, is_guarded=self.guards_files)
        child = self._backend.start(
            Confinement(scratch, entry, self.limits.memory, has_links, program)
        )
        process = ConfinedProcess(self._backend, child, scratch, self.limits.load_time, began)
        process.spare_memory = program.spare_memory * 2**20 if program else 0
        return process, child.not_enforced
