"""Carries one referee's log to the director, by multiprocessing-logging over a pipe of its own.

The library's usual queue is shared, so a referee that is killed while logging would wedge it for
all. It also needs `multiprocessing` to start the referee, which runs the caller's script again.
"""

import logging
import threading
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any

from multiprocessing_logging import MultiProcessingHandler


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
