"""Keeps connections that say nothing from using up the room for those that do."""

import asyncio
import contextlib
import resource
from typing import Any, ClassVar

from uvicorn.protocols.http.h11_impl import H11Protocol

from arena.server import limits

_CROWDED = 0.8  # of the most connections


def most_connections() -> int:
    """Each may need a file for its upload and three for the database, beside its socket."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = 5 * limits.MOST_CONNECTIONS
    with contextlib.suppress(ValueError, OSError):
        allowed = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, allowed), hard))
    return min(limits.MOST_CONNECTIONS, resource.getrlimit(resource.RLIMIT_NOFILE)[0] // 2)


class Connection(H11Protocol):
    """Closed if no request's head arrives in time. Uvicorn's own would wait for ever."""

    # Each with its last request and its timer, the one that has waited longest first.
    _waiting: ClassVar[dict["Connection", tuple[object, asyncio.TimerHandle]]] = {}

    def connection_made(self, transport: Any) -> None:
        super().connection_made(transport)
        is_crowded = len(self.connections) > _CROWDED * (self.limit_concurrency or 0)
        while is_crowded and self._waiting and not next(iter(self._waiting))._close_if_silent():
            pass
        self._expect_request()

    def on_response_complete(self) -> None:
        self._expect_request()
        super().on_response_complete()

    def connection_lost(self, exc: Exception | None) -> None:
        self._stop_waiting()
        super().connection_lost(exc)

    def _expect_request(self) -> None:
        self._stop_waiting()
        timer = self.loop.call_later(limits.SILENCE_SECONDS, self._close_if_silent)
        self._waiting[self] = self.cycle, timer

    def _stop_waiting(self) -> None:
        if self in self._waiting:
            self._waiting.pop(self)[1].cancel()

    def _close_if_silent(self) -> bool:
        is_silent = self.cycle is self._waiting[self][0]
        self._stop_waiting()
        if is_silent:
            self.transport.close()
        return is_silent
