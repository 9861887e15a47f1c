"""How a bot loses a match by a fault of its own."""

from enum import StrEnum
from typing import NamedTuple

SHORT_OF_THREADS = "needed more threads than this system's limit on processes leaves a bot"
TOOLCHAIN = "toolchain"  # a check's reason when the machine lacks one, which is never a forfeit
KILLED_BY_SIGNAL = -9  # as an exit status; Windows's signal module has no SIGKILL
KILLED = "its process was killed, or closed its descriptors"


class FaultReason(StrEnum):
    LOAD = "load"
    EXCEPTION = "exception"
    ILLEGAL_MOVE = "illegal-move"
    TIMEOUT = "timeout"
    MEMORY = "memory"
    CRASH = "crash"
    PROTOCOL = "protocol"


class Fault(NamedTuple):
    """Why a bot forfeits. `detail` holds no path and no measured time, so that it repeats."""

    reason: str
    detail: str
    traceback: str = ""


class Forfeit(Exception):
    """A bot has lost its match by a fault."""

    def __init__(self, reason: FaultReason, detail: str, traceback: str = "") -> None:
        super().__init__(detail)
        self.fault = Fault(reason.value, detail, traceback)
