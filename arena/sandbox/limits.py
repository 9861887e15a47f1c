"""The limits that a bot plays under, and how it loses a match by a fault of its own."""

import signal
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from arena.errors import ArenaError, UsageError

SANDBOX_MODES = ("auto", "require", "off")
SHORT_OF_THREADS = "needed more threads than this system's limit on processes leaves a bot"
TOOLCHAIN = "toolchain"  # a check's reason when the machine lacks one, which is never a forfeit
KILLED_BY_SIGNAL = -9  # as an exit status; Windows's signal module has no SIGKILL


class BadLimit(UsageError):
    def __init__(self, name: str, wanted: str) -> None:
        super().__init__(name, wanted)
        self.name, self.wanted = name, wanted

    def __str__(self) -> str:
        return f"--{self.name.replace('_', '-')} must be {self.wanted}."


@dataclass(frozen=True)
class Limits:
    """Everything about a match, besides the game, the deal and the bots, that can change it."""

    move_time: float = 1.0  # CPU seconds
    load_time: float = 10.0
    memory: int = 1024  # megabytes
    sandbox: str = "auto"
    fresh: bool = False

    def __post_init__(self) -> None:
        for name, seconds in (("move_time", self.move_time), ("load_time", self.load_time)):
            if not 0.001 <= seconds <= 86_400:
                raise BadLimit(name, f"from 0.001 to 86400 seconds, not {seconds:g}")
        if not 64 <= self.memory <= 2**20:
            raise BadLimit("memory", f"from 64 to 1048576 megabytes, not {self.memory}")
        if self.sandbox not in SANDBOX_MODES:
            raise BadLimit("sandbox", f"auto, require or off, not '{self.sandbox}'")


def partial_sandbox(not_enforced: list[str]) -> str:
    return f"Partial sandbox: this system does not restrict {'; '.join(not_enforced)}."


class FaultReason(StrEnum):
    LOAD = "load"
    EXCEPTION = "exception"
    ILLEGAL_MOVE = "illegal-move"
    TIMEOUT = "timeout"
    MEMORY = "memory"
    CRASH = "crash"
    PROTOCOL = "protocol"


class Slip(StrEnum):
    """Finer than a reason, and never stored. A fault while loading keeps its slip."""

    NONE = ""
    TOO_SLOW = "too slow"
    ASLEEP = "asleep"
    KILLED = "killed"
    QUIT = "quit"
    NOT_READY = "not ready"
    LONG_LINE = "long line"
    DOES_NOT_BUILD = "does not build"


class Fault(NamedTuple):
    """Why a bot forfeits. `detail` holds no path and no measured time, so that it repeats."""

    reason: str
    detail: str
    traceback: str = ""
    slip: Slip = Slip.NONE


class Forfeit(Exception):
    """A bot has lost its match by a fault."""

    def __init__(
        self, reason: FaultReason, detail: str, traceback: str = "", slip: Slip = Slip.NONE
    ) -> None:
        super().__init__(detail)
        self.fault = Fault(reason.value, detail, traceback, slip)

    def while_loading(self) -> "Forfeit":
        return Forfeit(FaultReason.LOAD, *self.fault[1:])


class MissingToolchain(ArenaError):
    """A program that a bot needs is absent or cannot run, which is no fault of the bot's."""


def died(status: int) -> Forfeit:
    """For a process that has ended with this exit status, and has said nothing of why."""
    if status == KILLED_BY_SIGNAL:
        detail = "its process was killed, or closed its descriptors"
        return Forfeit(FaultReason.CRASH, detail, slip=Slip.KILLED)
    if status < 0:
        return Forfeit(FaultReason.CRASH, f"its process died: {signal.strsignal(-status)}")
    slip = Slip.NONE if status else Slip.QUIT
    return Forfeit(FaultReason.CRASH, f"its process exited with status {status}", slip=slip)


def out_of_memory(megabytes: int) -> Forfeit:
    return Forfeit(FaultReason.MEMORY, f"needed more than {megabytes} MB of memory")
