"""One confined process, with its pipes and its clock. It knows no protocol."""

import errno
import os
import threading
from collections.abc import Callable
from os import read, write

from arena.botside.fork_server import remove_folder
from arena.botside.wire import OUTPUT_LIMIT
from arena.sandbox.backend import Backend, Child
from arena.sandbox.clock import Clock
from arena.sandbox.limits import Forfeit


class ConfinedProcess:
    """The referee's thread talks to it, while the watchdog's thread looks on and may `stop` it.

    Both hold `lock` to change anything, with two exceptions, since a lock would slow every move:
    `waiting` and the clock's `move_began`, which only the referee writes.
    """

    def __init__(
        self, backend: Backend, child: Child, scratch: str, load_time: float, began: float
    ) -> None:
        self.began = began  # when it was asked for, by the monotonic clock
        self._backend, self._questions, self._answers = backend, child.questions, child.answers
        self.pid, self.output, self.scratch = child.pid, child.output, scratch
        self.thread_gate = child.thread_gate
        self.lock = threading.Lock()
        self.clock = Clock(backend.cpu_clock(child.pid), load_time, backend.clock_step)
        self.waiting = False  # the referee is blocked until it answers
        self.playing = True  # or loading
        self.matches = 0
        self.spare_memory = 0  # bytes that its runtime may map beyond those that it may hold
        self.spoiled = False  # it must not play another match
        self.was_refused_a_thread = False
        self.verdict: Forfeit | None = None  # why the watchdog stopped it
        self._status: int | None = None
        self._probe = backend.output_probe(child.output)
        self._printed = bytearray()  # since `take_output`
        self._was_read = False  # since then

    def claim(self) -> bool:
        """Keep it for a match, if it can play one."""
        with self.lock:
            self.playing = True
            return not self.spoiled

    def begin_match(self, move_time: float, grace: float = 0) -> None:
        with self.lock:
            self.matches += 1
            self.clock.begin(move_time, grace)

    def end_match(self) -> None:
        with self.lock:
            self.playing = False

    def spoil(self) -> None:
        with self.lock:
            self.spoiled = True

    def ask(self, question: bytes, most: int) -> bytes:
        """The first bytes of its answer, or none if it dies. BrokenPipeError if it was dead."""
        self.waiting = True
        try:
            if question:
                write(self._questions, question)
            return read(self._answers, most)
        except OSError as error:
            raise _as_broken_pipe(error) from None
        finally:
            self.waiting = False

    def tell(self, news: bytes) -> None:
        """With no answer. It may not be reading, so the watchdog times this too."""
        self.waiting = True
        try:
            write(self._questions, news)
        except OSError as error:
            raise _as_broken_pipe(error) from None
        finally:
            self.waiting = False

    def pass_output(self, listener: Callable[[bytes], None]) -> bool:
        """Whatever it has printed. False once it can print no more."""
        self._was_read = True
        try:
            data = self._backend.read_output(self.output)
        except BlockingIOError:
            return True
        if data:
            listener(data)
            self._printed += data[: OUTPUT_LIMIT - len(self._printed)]
        return bool(data)

    def has_printed(self) -> bool:
        """Since `take_output`. In this order, so that a read by the watchdog is never missed."""
        return bool(self._probe(0)) or self._was_read

    def take_output(self) -> bytes:
        printed, self._printed, self._was_read = self._printed, bytearray(), False
        return bytes(printed)

    def stop(self, verdict: Forfeit | None) -> None:
        """Under `lock`. A verdict first lets it log where it was; a second call is final."""
        if self._status is None:
            gently = verdict and not self.verdict
            (self._backend.interrupt if gently else self._backend.kill)(self.pid)
        self.verdict, self.spoiled = self.verdict or verdict, True

    def end(self) -> int:
        """Its exit status, once it is ended."""
        with self.lock:
            if self._status is None:
                self._status = self._backend.reap(self.pid)
            self.spoiled = True
            return self._status

    def close(self) -> None:
        self.end()
        self.close_pipes()
        remove_folder(self.scratch)

    def close_pipes(self) -> None:
        for pipe in (self._questions, self._answers, self.output, self.thread_gate):
            if pipe is not None:
                os.close(pipe)


def _as_broken_pipe(error: OSError) -> OSError:
    """Windows calls it an invalid argument."""
    return BrokenPipeError() if error.errno == errno.EINVAL else error
