"""The limits that a bot plays under."""

from dataclasses import dataclass

from arena.errors import UsageError

SANDBOX_MODES = ("auto", "require", "off")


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
