"""Where threads are scarce, Linux holds up each one that a bot starts until the watchdog agrees.

A limit on processes is one count for the whole user or container. Counting a bot's threads
afterwards would come too late for the rival that had found none left.
"""

import contextlib
import errno
import fcntl
import select
import struct
import time
from collections.abc import Callable

# From linux/seccomp.h.
_RECEIVE, _SEND, _CONTINUE = 0xC050_2100, 0xC018_2101, 1
_NOTICE_SIZE = 80
_STARTING = 0.1  # seconds for which a thread that was allowed may not yet be in the count


class ThreadGate:
    def __init__(self, descriptor: int, may_start: Callable[[int], bool]) -> None:
        """`may_start` is told how many threads may be starting already."""
        self._descriptor, self._may_start = descriptor, may_start
        self._allowed_at: dict[int, float] = {}  # by the thread that asked
        self._poll = select.poll()
        self._poll.register(descriptor, select.POLLIN)

    def answer(self) -> bool:
        """Answer a request, if there is one. False once the process has gone."""
        events = sum(event for _, event in self._poll.poll(0))
        if events & select.POLLIN:
            with contextlib.suppress(OSError):  # it was withdrawn
                notice = fcntl.ioctl(self._descriptor, _RECEIVE, bytes(_NOTICE_SIZE))
                request, asker = struct.unpack_from("QI", notice)
                reply = (0, _CONTINUE) if self._allows(asker) else (-errno.EAGAIN, 0)
                fcntl.ioctl(self._descriptor, _SEND, struct.pack("QqiI", request, 0, *reply))
        return not events & select.POLLHUP

    def _allows(self, asker: int) -> bool:
        now = time.monotonic()
        self._allowed_at = {
            other: then
            for other, then in self._allowed_at.items()
            if other != asker and now - then < _STARTING
        }
        if allowed := self._may_start(len(self._allowed_at)):
            self._allowed_at[asker] = now
        return allowed
