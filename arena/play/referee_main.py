"""A referee's process: runs the tasks that it is sent until its parent goes."""

import gc
import logging
import os
import signal
import sys
import threading
import time
import traceback
from typing import Any

from arena.errors import ArenaError
from arena.games.registry import adopt_targets
from arena.play.cores import CoreClaim
from arena.play.log_pipe import LogPipe
from arena.play.pool import Reply
from arena.play.tasks import Task
from arena.referee.config import RefereeConfig
from arena.referee.journal import log
from arena.referee.referee import Referee
from arena.sandbox.backend import SandboxLost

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
        signal.signal(signal.SIGTERM, signal.SIG_IGN)  # it is leaving already


def _work(director: "Connection[Any, Any]") -> None:
    config: RefereeConfig = director.recv()
    adopt_targets(config.setup.game_targets)
    claim = CoreClaim()
    claim.improve([])
    with Referee(config) as referee:
        referee.sandbox.follow_suspension()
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
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    sys.exit(0)


def _die_with_parent() -> None:
    """When we go, our fork server ends the bots."""
    os.read(0, 1)
    os._exit(1)
