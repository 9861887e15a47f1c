"""Notices what the machine has done to a match, for which no bot should forfeit."""

import shutil
from typing import NamedTuple

from arena.botside.confine import SCRATCH_LIMIT
from arena.sandbox import machine
from arena.sandbox.forfeits import Fault, FaultReason, Slip

_FULL = 2**20


class Disturbance(NamedTuple):
    cause: str
    way_out: str = ""  # if it goes on and on. With none, the fault then stands.


class Disturbances:
    def __init__(self, scratch: str) -> None:
        self._scratch = scratch
        self.forget()

    def forget(self) -> None:
        """Once every process that might have suffered is gone."""
        self._paused = self._used_up = False
        self._killed = machine.killed_for_memory()

    def note_pause(self) -> None:
        self._paused = True

    def note_end(self, cpu_seconds: float) -> None:
        self._used_up |= cpu_seconds > 0.98 * machine.cpu_limit()

    def behind(self, fault: Fault) -> Disturbance | None:
        """What may have caused this fault, if not the bot."""
        if self._paused and fault.reason in (FaultReason.TIMEOUT, FaultReason.LOAD):
            return Disturbance("the referee was suspended")
        if self._used_up and fault.reason == FaultReason.CRASH:
            way_out = "Raise it (ulimit -t), or lower --move-time."
            return Disturbance("a bot reached the system's limit on CPU time", way_out)
        if fault.slip == Slip.KILLED and machine.killed_for_memory() > self._killed:
            way_out = "Use fewer --workers, or free some memory."
            return Disturbance("the machine ran out of memory", way_out)
        if "[Errno 28]" in fault.detail and self._free() < SCRATCH_LIMIT:
            # A bot can say that, and fill its own folder, so only a disk that stays full counts.
            way_out = "Make room, or set TMPDIR to another." * (self._free() < _FULL)
            return Disturbance("the disk for scratch folders is full", way_out)
        return None

    def _free(self) -> int:
        return shutil.disk_usage(self._scratch).free
