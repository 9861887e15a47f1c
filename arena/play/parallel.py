"""Shares out long work of Arena's own, which runs no bot, among the cores."""

import contextlib
import gc
import os
import pickle
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from queue import SimpleQueue
from typing import TypeVar, cast

from arena.errors import ArenaError
from arena.play.cores import usable_cores

Item = TypeVar("Item")
Result = TypeVar("Result")
_PROGRAM = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import main; main()"


def on_every_core(function: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    """As `map`. Few results wait to be taken, so memory does not grow with the items.

    The standard pools can neither be stopped at once nor be kept from Ctrl-C as they start.
    """
    command = [sys.executable, "-P", "-X", "utf8", "-c", _PROGRAM, *filter(None, sys.path)]
    workers, idle = min(usable_cores(), len(items)), SimpleQueue[subprocess.Popen[bytes]]()

    def ask(item: Item) -> Result:
        process = idle.get()
        assert process.stdin and process.stdout
        try:
            process.stdin.write(pickle.dumps((function, item)))
            process.stdin.flush()
            result, error = pickle.load(process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            raise ArenaError("One of Arena's processes died. Try again.") from None
        finally:
            idle.put(process)
        if error:
            raise error
        return cast(Result, result)

    with contextlib.ExitStack() as ending, ThreadPoolExecutor(workers) as threads:
        processes, waiting, pipe = [], deque[Future[Result]](), subprocess.PIPE
        try:
            for _ in range(workers):
                process = subprocess.Popen(command, stdin=pipe, stdout=pipe, start_new_session=True)
                ending.callback(process.communicate)  # which closes its pipes, broken or not
                processes.append(process)
                idle.put(process)
            for item in items:
                waiting.append(threads.submit(ask, item))
                if len(waiting) > 3 * workers:
                    yield waiting.popleft().result()
            while waiting:
                yield waiting.popleft().result()
        finally:
            for process in processes:
                process.kill()


def main() -> None:
    """Until its parent goes."""
    gc.set_threshold(20_000)  # matches come and go by the thousand, and make no cycles
    answers = open(os.dup(1), "wb")  # noqa: SIM115
    os.dup2(2, 1)  # for whatever a game prints
    with contextlib.suppress(EOFError, BrokenPipeError, KeyboardInterrupt):
        while True:
            function, item = pickle.load(sys.stdin.buffer)
            try:
                pickle.dump((function(item), None), answers)
            except (ArenaError, OSError) as error:
                pickle.dump((None, error), answers)
            answers.flush()
    os._exit(0)
