"""One referee's live bots: started on demand, kept while useful, and bounded in number."""

import os
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from arena.botside.orders import LoadOrder
from arena.entries.snapshot import CopyGuard
from arena.players.interface import Bot
from arena.players.python import PythonPlayer
from arena.sandbox.forfeits import Fault, FaultReason, Forfeit
from arena.sandbox.sandbox import Sandbox

MOST_LIVE = 24


class ProcessCache:
    def __init__(
        self, sandbox: Sandbox, root: Path, on_output: Callable[[Bot, bytes], None]
    ) -> None:
        self._sandbox, self._root, self._on_output = sandbox, root, on_output
        self._guard = CopyGuard(root, bots_can_write=not sandbox.guards_files)
        self._live: dict[Bot, PythonPlayer] = {}  # the least recently used first
        # Half the machine's memory, shared among a referee for each core.
        memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
        self._most_resident = memory // 2 // (os.cpu_count() or 1)

    def take(self, bot: Bot, needed_soon: Iterable[Bot | None] = ()) -> PythonPlayer:
        """The bot, loaded and ready for a match. Raises Forfeit if it cannot load."""
        if player := self._live.pop(bot, None):
            if player.process.claim():
                self._live[bot] = player
                return player
            self._sandbox.end(player.process)
        self._make_room(set(needed_soon))
        player = self._live[bot] = self._start(bot)
        return player

    def release(self, bot: Bot) -> None:
        """Its match is over."""
        if player := self._live.get(bot):
            player.process.end_match()
            if player.process.spoiled or self._sandbox.limits.fresh:
                self.retire(bot)

    def retire(self, bot: Bot) -> None:
        if player := self._live.pop(bot, None):
            self._sandbox.end(player.process)

    def retire_all(self) -> None:
        for bot in list(self._live):
            self.retire(bot)

    def check_code(self, bot: Bot, fault: Fault) -> None:
        """Before a fault is held against a bot: raises ArenaError if its code has changed."""
        if bot.entry.path or fault.reason == FaultReason.LOAD:  # a package is slow to hash
            self._guard.check(bot.entry)

    def _start(self, bot: Bot) -> PythonPlayer:
        entry, limits = bot.entry, self._sandbox.limits
        if entry.path:
            self._guard.check(entry)
        path = str(self._root / entry.path) if entry.path else ""
        process = self._sandbox.start(
            os.path.dirname(path), partial(self._on_output, bot), link_home=entry.with_siblings
        )
        order = LoadOrder(path, entry.target, entry.with_siblings, bot.load_seed, limits.move_time)
        try:
            player = PythonPlayer(process, order, limits)
        except Forfeit:
            self._sandbox.end(process)
            raise
        self._sandbox.note_loaded(process)
        return player

    def _make_room(self, needed_soon: set[Bot | None]) -> None:
        # By last use alone, a group that takes turns would each be ended just before its turn.
        idle = [bot for bot, player in self._live.items() if not player.process.playing]
        for bot in sorted(idle, key=needed_soon.__contains__):
            if len(self._live) < MOST_LIVE and self._sandbox.resident() < self._most_resident:
                break
            self.retire(bot)
