"""Starts the worker's process, starts it again if it dies, and hears how it is."""

import contextlib
import json
import subprocess
import sys
import threading
import time
from typing import Any

from arena.contest.contest import Contest
from arena.play.execution import ExecutionOptions

_PROGRAM = "import sys; sys.path[:] = sys.argv[1:]; from arena.server.worker import main; main()"
_PAUSE, _SILENCE = 2, 15  # seconds


class Supervisor:
    def __init__(self, contest: Contest, execution: ExecutionOptions) -> None:
        order = (
            str(contest.folder),
            execution.workers,
            execution.scheduler,
            contest.requires_sandbox,
        )
        self._order = json.dumps(order).encode() + b"\n"
        self._workers = execution.workers
        self._stopping, self._lock = threading.Event(), threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._report: dict[str, Any] = {}
        self._heard_at, self._restarts = time.monotonic(), 0
        self._thread = threading.Thread(target=self._keep_running, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        with self._lock:
            self._stopping.set()
            if self._process:
                self._process.kill()
        self._thread.join(5)

    def health(self) -> dict[str, Any]:
        idle = dict.fromkeys(("checking", "referees", "ladder", "final", "stalled", "warning"), 0)
        is_alive = time.monotonic() < self._heard_at + _SILENCE
        return (
            idle
            | self._report
            | {"alive": is_alive, "restarts": self._restarts, "workers": self._workers}
        )

    def _keep_running(self) -> None:
        command = [sys.executable, "-P", "-X", f"utf8={sys.flags.utf8_mode}", "-c", _PROGRAM]
        while True:
            with self._lock:
                if self._stopping.is_set():
                    return
                # In a group of its own, since Ctrl-C is for the server to act on.
                self._process = process = subprocess.Popen(
                    [*command, *filter(None, sys.path)],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    process_group=0,
                )
            with contextlib.suppress(BrokenPipeError), process:
                assert process.stdin and process.stdout
                process.stdin.write(self._order)
                process.stdin.flush()
                for line in process.stdout:
                    with contextlib.suppress(ValueError):
                        self._report, self._heard_at = json.loads(line), time.monotonic()
            self._report, self._restarts = {}, self._restarts + 1
            self._stopping.wait(_PAUSE)
