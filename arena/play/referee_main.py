"""A referee's process: runs the tasks that it is sent until its parent goes.

The library's usual queue is shared, so a referee that is killed while logging would wedge it for
all. It also needs `multiprocessing` to start the referee, which runs the caller's script again.
"""

import gc
import logging
import os
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any

from multiprocessing_logging import MultiProcessingHandler

from arena.errors import ArenaError
from arena.games.interface import is_in_one_file
from arena.games.registry import adopt
from arena.play.cores import CoreClaim
from arena.play.pool import Reply
from arena.play.tasks import Task
from arena.referee.config import RefereeConfig
from arena.referee.journal import log
from arena.referee.referee import Referee
from arena.sandbox.backend import SandboxLost


class _PipeQueue:
    """As much of a queue as the library uses. The pipe's closing ends its loop."""

    def __init__(self, connection: "Connection[Any, Any]") -> None:
        self._connection = connection
        self.put_nowait, self.close = connection.send, connection.close

    def get(self, timeout: float) -> object:
        return self._connection.recv()

    def join_thread(self) -> None:
        """It has no thread."""


class _Forward(logging.Handler):
    def __init__(self, on_line: Callable[[str], None]) -> None:
        super().__init__()
        self._on_line = on_line

    def emit(self, record: logging.LogRecord) -> None:
        self._on_line(record.getMessage())


class LogPipe(MultiProcessingHandler):  # type: ignore[misc]
    """Either end. The referee logs to its own as to any handler; the director's `listens`."""

    def __init__(self, connection: "Connection[Any, Any]") -> None:
        logging.Handler.__init__(self)  # not the library's, which would make its usual queue
        self.queue, self._is_closed = _PipeQueue(connection), False
        self._listener = threading.Thread(target=self._receive, daemon=True)

    def listen(self, on_line: Callable[[str], None]) -> None:
        self.sub_handler = _Forward(on_line)
        self._listener.start()

    def wait_until_drained(self) -> None:
        """Once the referee has ended."""
        self._listener.join()

    def close(self) -> None:
        logging.Handler.close(self)


if sys.platform == "win32":
    from multiprocessing.connection import PipeConnection as Connection
else:
    from multiprocessing.connection import Connection


def serve(task_pipe: int, log_pipe: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the director's to handle
    signal.signal(signal.SIGTERM, _leave)
    if sys.platform != "win32":  # where the director's Job Object ends us
        signal.pthread_sigmask(signal.SIG_SETMASK, [])
        threading.Thread(target=_die_with_parent, daemon=True).start()
    log.addHandler(LogPipe(Connection(log_pipe)))
    log.setLevel(logging.INFO)
    log.propagate = logging.raiseExceptions = False  # the director may have gone
    director: Connection[Any, Any] = Connection(task_pipe)
    try:
        _work(director)
    except (EOFError, ConnectionError):
        pass
    except (SandboxLost, OSError) as error:  # a new referee may fare better
        log.error("cannot go on: %s", error)
    except ArenaError as error:
        director.send(error)
    except Exception as error:
        for line in traceback.format_exc().splitlines():
            log.error("%s", line)
        cause = f"{type(error).__name__}: {error}"
        director.send(ArenaError(f"The rules failed in a match ({cause}); see arena.log."))
    finally:
        _ignore_being_told_to_leave()


def _work(director: "Connection[Any, Any]") -> None:
    config: RefereeConfig = director.recv()
    adopt(config.setup.game_targets, config.setup.game_files)
    claim = CoreClaim()
    claim.improve([])
    with Referee(config) as referee:
        referee.sandbox.follow_suspension()
        if any(is_in_one_file(game) for game in referee.games):
            from arena.games.position import interrupt_endless_calls

            interrupt_endless_calls()
        gc.freeze()  # what has loaded by now need never be searched for garbage
        gc.set_threshold(20_000)
        log.info("ready, as process %d on core %s", os.getpid(), claim.core)
        while True:
            task: Task[object] = director.recv()
            claim.improve(referee.sandbox.pids())
            began = time.monotonic()
            result = task.run(referee)
            seconds = time.monotonic() - began
            news = referee.sandbox.not_enforced, referee.collect_logs(), referee.collect_efforts()
            director.send(Reply(result, seconds, *news))


def _leave(number: int, frame: object) -> None:
    _ignore_being_told_to_leave()
    sys.exit(0)


def _ignore_being_told_to_leave() -> None:
    """With SIG_IGN, Python prints an error if the signal has just come."""
    signal.signal(signal.SIGTERM, lambda number, frame: None)


def _die_with_parent() -> None:
    """When we go, our fork server ends the bots."""
    os.read(0, 1)
    os._exit(1)
