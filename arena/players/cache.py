"""The live processes of one referee: started on demand, kept while useful, bounded in number."""

import os
from collections import Counter, defaultdict, deque
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, Self

from arena.entries.entry import Entry
from arena.errors import ArenaError
from arena.sandbox.fork_server import ForkServer
from arena.sandbox.limits import Forfeit, Limits
from arena.sandbox.process import BotProcess
from arena.sandbox.watchdog import Watchdog

MOST_LIVE = 24
OUTPUT_LIMIT = 2**18  # bytes kept of what a bot prints, and as many of its tracebacks


@dataclass(frozen=True)
class RefereeConfig:
    """The bots of a run, which are known by their places in `entries`, and how to start them."""

    games: list[str]
    entries: list[Entry]
    load_seeds: list[int]
    root: Path
    limits: Limits
    fork_server: dict[str, Any]


class ProcessCache:
    def __init__(self, field: RefereeConfig) -> None:
        self._field = field
        self._fork_server = ForkServer(field.fork_server)
        self._watchdog = Watchdog(field.limits)
        self._live: dict[int, BotProcess] = {}  # the least recently used first
        self._output: defaultdict[int, bytearray] = defaultdict(bytearray)
        self._printed: Counter[int] = Counter()
        self.declared_games: dict[int, list[str] | None] = {}
        self.upcoming: deque[tuple[int, int]] = deque()  # the pairs that are known to play soon
        # Half the machine's memory, shared among a referee for each core.
        memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
        self._most_resident = memory // 2 // (os.cpu_count() or 1)
        probe = BotProcess(self._fork_server, field.limits)
        self.not_enforced = probe.confine(None, field.root, 0)
        probe.close()
        if self.not_enforced and field.limits.sandbox == "require":
            self.close()
            raise ArenaError(
                f"--sandbox require cannot be met: this system does not restrict "
                f"{'; '.join(self.not_enforced)}. "
                "Use Linux 5.13 or later with Landlock and libseccomp, "
                "or --sandbox auto if you trust the bots."
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def take(self, bot: int) -> BotProcess:
        """The bot's process, loaded and ready for a match. Raises Forfeit if it cannot load."""
        process = self._live.pop(bot, None)
        if process is not None:
            self._live[bot] = process
            with self._watchdog.lock:
                process.playing = True
            if not process.spoiled:
                return process
            self.retire(bot)
        return self._start(bot)

    def release(self, bot: int) -> None:
        """Its match is over."""
        if process := self._live.get(bot):
            process.playing = False
            if process.spoiled or self._field.limits.fresh:
                self.retire(bot)

    def retire(self, bot: int) -> None:
        if process := self._live.pop(bot, None):
            self._watchdog.remove(process)
            process.close()

    def take_output(self) -> dict[int, bytes]:
        """What each bot has printed since the last call."""
        self._watchdog.collect_output()
        with self._watchdog.lock:
            output = {bot: bytes(data) for bot, data in self._output.items()}
            self._output.clear()
        return output

    def pids(self) -> list[int]:
        return [self._fork_server.pid, *(process.pid for process in self._live.values())]

    def close(self) -> None:
        """The fork server ends every bot, and removes their scratch folders."""
        self._fork_server.close()
        self._watchdog.close()
        for process in self._live.values():
            process.close_pipes()

    def _start(self, bot: int) -> BotProcess:
        self._make_room()
        field = self._field
        process = self._live[bot] = BotProcess(self._fork_server, field.limits)
        self._watchdog.add(process, partial(self._keep_output, bot))
        if (
            process.confine(field.entries[bot], field.root, field.load_seeds[bot])
            != self.not_enforced
        ):
            raise ChildProcessError("a bot's process could not be confined like the others")
        try:
            self.declared_games[bot] = process.load()
        except Forfeit:
            self.retire(bot)
            raise
        self._watchdog.loaded(process)
        return process

    def _make_room(self) -> None:
        # By last use alone, a group that takes turns would each be ended just before its turn.
        wanted = set(chain.from_iterable(self.upcoming))
        idle = [bot for bot, process in self._live.items() if not process.playing]
        for bot in sorted(idle, key=wanted.__contains__):
            if len(self._live) < MOST_LIVE and self._watchdog.resident() < self._most_resident:
                break
            self.retire(bot)

    def _keep_output(self, bot: int, data: bytes) -> None:
        room = OUTPUT_LIMIT + 1 - self._printed[bot]  # one byte over tells the log to say so
        if room > 0:
            self._output[bot] += data[:room]
            self._printed[bot] += len(data)
