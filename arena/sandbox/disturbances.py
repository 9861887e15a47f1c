"""Notices what the machine has done to a match, for which no bot should forfeit."""

import shutil
from typing import NamedTuple

from arena.botside.confine import SCRATCH_LIMIT
from arena.sandbox import machine
from arena.sandbox.forfeits import KILLED, Fault, FaultReason


class Disturbance(NamedTuple):
    cause: str
    way_out: str = ""  # if it goes on and on. With none, the fault then stands.


class Disturbances:
    def __init__(self, scratch: str) -> None:
        self._scratch = scratch
        self.forget()

    def forget(self) -> None:
        """Once every process that might have suffered is gone."""
        self._paused, self._killed = False, machine.killed_for_memory()

    def note_pause(self) -> None:
        self._paused = True

    def behind(self, fault: Fault) -> Disturbance | None:
        """What may have caused this fault, if not the bot."""
        if self._paused and fault.reason in (FaultReason.TIMEOUT, FaultReason.LOAD):
            return Disturbance("the referee was suspended")
        if fault.detail == KILLED and machine.killed_for_memory() > self._killed:
            return Disturbance(
                "the machine ran out of memory", "Use fewer --workers, or free some memory."
            )
        if "[Errno 28]" in fault.detail and shutil.disk_usage(self._scratch).free < SCRATCH_LIMIT:
            return Disturbance(
                "the disk for scratch folders is full", "Make room, or set TMPDIR to another."
            )
        return None
