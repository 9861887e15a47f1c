"""How many cores there are, and which one each referee takes."""

import contextlib
import os
import socket
import sys
from collections.abc import Iterable
from math import ceil
from pathlib import Path

from arena.sandbox.machine import group_limits

_DEEPEST = 64


def usable_cores(root: Path = Path("/")) -> int:
    """The cores that this process may use, within its affinity and any container's quota."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    quotas = group_limits("cpu", ("cpu.cfs_quota_us cpu.cfs_period_us", "cpu.max"), root)
    return min([cores, *(ceil(quota / period) for quota, period in quotas if quota > 0)])


class CoreClaim:
    """Keeps a referee and its bots on one core, where a move wakes no other.

    Referees of every run on the machine share the cores out by binding abstract socket names,
    which nothing connects to and the system frees when their holder dies. Each core has places
    0, 1, 2 and so on, and a referee takes the lowest free place on any core.
    """

    def __init__(self) -> None:
        self.core: int | None = None
        self._place = _DEEPEST
        self._claim: socket.socket | None = None
        self._cores: list[int] = []
        if sys.platform == "linux":
            from arena.sandbox.linux import current_core

            here = current_core()  # the system has just chosen it as the least busy
            self._cores = sorted(os.sched_getaffinity(0), key=lambda core: core != here)
            # The bots inherit this. With no one interrupting the sender, a move is two switches.
            with contextlib.suppress(OSError):
                os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))

    def improve(self, pids: Iterable[int]) -> None:
        """Move this process, and these, if a less crowded place has come free."""
        for place in range(self._place):
            for core in self._cores:
                if claim := _claim(core, place):
                    if self._claim:
                        self._claim.close()
                    self._claim, self._place, self.core = claim, place, core
                    _pin((os.getpid(), *pids), core)
                    return


def _claim(core: int, place: int) -> socket.socket | None:
    with contextlib.ExitStack() as stack, contextlib.suppress(OSError):
        claim = stack.enter_context(socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM))
        claim.bind(f"\0arena-core-{core}-{place}")
        stack.pop_all()
        return claim
    return None


def _pin(pids: Iterable[int], core: int) -> None:
    for pid in pids:
        with contextlib.suppress(OSError):
            for thread in os.listdir(f"/proc/{pid}/task"):
                os.sched_setaffinity(int(thread), {core})
