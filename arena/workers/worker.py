"""A referee's process: runs the tasks that it is sent until its parent goes."""

import logging
import multiprocessing
import os
import signal
import sys
import threading
import time
import traceback
from logging.handlers import QueueHandler
from multiprocessing.connection import Connection
from typing import Any

from arena.errors import ArenaError
from arena.games.registry import adopt_targets
from arena.players.cache import ProcessCache, RefereeConfig
from arena.referee.match import Referee, log
from arena.sandbox.fork_server import ForkServerLost
from arena.workers.cores import CoreClaim
from arena.workers.pool import Reply
from arena.workers.tasks import Task


def serve(director: "Connection[Any, Any]", field: RefereeConfig, log_queue: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the director's to handle
    signal.signal(signal.SIGTERM, _leave)
    signal.pthread_sigmask(signal.SIG_SETMASK, [])
    threading.Thread(target=_die_with_parent, daemon=True).start()
    log.addHandler(QueueHandler(log_queue))
    log.setLevel(logging.INFO)
    log.propagate = False
    adopt_targets(field.fork_server["targets"])
    try:
        _work(director, field)
    except (EOFError, ConnectionError):
        pass
    except (ForkServerLost, OSError) as error:  # a new referee may fare better
        log.error("cannot go on: %r", error)
    except ArenaError as error:
        director.send(error)
    except Exception as error:
        for line in traceback.format_exc().splitlines():
            log.error("%s", line)
        cause = f"{type(error).__name__}: {error}"
        director.send(ArenaError(f"The rules failed in a match ({cause}); see arena.log."))
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)  # only the log is left to send


def _work(director: "Connection[Any, Any]", field: RefereeConfig) -> None:
    claim = CoreClaim()
    claim.improve([])
    with ProcessCache(field) as processes:
        referee = Referee(field, processes)
        log.info("ready, as process %d on core %s", os.getpid(), claim.core)
        while True:
            task: Task = director.recv()
            claim.improve(processes.pids())
            began = time.monotonic()
            result = task.run(referee)
            seconds = time.monotonic() - began
            output, tracebacks = processes.take_output(), referee.take_tracebacks()
            director.send(Reply(result, seconds, processes.not_enforced, output, tracebacks))


def _leave(number: int, frame: object) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    sys.exit(0)


def _die_with_parent() -> None:
    """When we go, our fork server ends the bots."""
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)
