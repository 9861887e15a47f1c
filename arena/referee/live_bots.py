"""One referee's live bots: those that are playing each other, and no more."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING, TypeVar

from arena.botside.orders import Layout
from arena.botside.wire import Profiled
from arena.entries.entry import Entry
from arena.entries.languages import is_program
from arena.entries.snapshot import CopyGuard
from arena.referee.players import Bot, Costs, Effort, LoadedBot
from arena.referee.program_player import ProgramPlayer
from arena.referee.python_player import PythonPlayer
from arena.sandbox.limits import Fault, FaultReason, Forfeit
from arena.sandbox.process import ConfinedProcess
from arena.sandbox.sandbox import Sandbox

if TYPE_CHECKING:
    from arena.sandbox.building.builder import Builder, Runnable

LoadedT = TypeVar("LoadedT", bound=LoadedBot)
_LAST_WORDS = 2**16  # bytes; a runtime may follow its error with a long dump
_MOST_DEALS = 50_000  # for one process, since each must be remembered


class LiveBots:
    def __init__(
        self,
        sandbox: Sandbox,
        root: Path,
        private: Sequence[Path],
        on_output: Callable[[Bot, bytes], None],
    ) -> None:
        self._sandbox, self._root, self._on_output = sandbox, root, on_output
        self._private = private
        self._builder: Builder | None = None
        self._runnables: dict[Entry, Runnable] = {}
        self._layouts: dict[str, Layout] = {}
        self._libraries: dict[tuple[str, str], list[str]] = {}  # that its first process imported
        self._guard = CopyGuard(root, bots_can_write=not sandbox.guards_files)
        self._live: dict[Bot, LoadedBot] = {}
        self._most_deals = 1 if sandbox.limits.fresh else _MOST_DEALS
        self._company: object = None  # the game, and who is playing it
        self._deals: set[str] = set()  # that they have met
        self.efforts: defaultdict[int, Effort] = defaultdict(Effort)

    def clear_for(self, game: int, bots: Sequence[Bot | None], deal: str) -> None:
        """The rule that keeps memory out of a ranking, however the matches are scheduled.

        A process meets one set of opponents only, and never meets a deal twice.
        """
        company = game, {*bots}
        if company != self._company or deal in self._deals or len(self._deals) >= self._most_deals:
            for bot, player in list(self._live.items()):
                if player.process.matches or bot not in bots:
                    self._end(bot)
            self._company, self._deals = company, set()
        self._deals.add(deal)

    def take(self, bot: Bot) -> LoadedBot:
        """The bot, loaded and ready for a match. Raises Forfeit if it cannot load."""
        if player := self._live.get(bot):
            if player.process.claim():
                return player
            self._end(bot)
        player = self._live[bot] = self._start(bot)
        return player

    def take_output(self, bot: Bot) -> bytes:
        """What it has printed since the last call."""
        player = self._live.get(bot)
        return self._sandbox.take_output(player.process) if player else b""

    def release(self, bot: Bot) -> None:
        """Its match is over."""
        if player := self._live.get(bot):
            player.process.end_match()
            if player.process.spoiled:
                self._end(bot)

    def retire(self, bot: Bot) -> None:
        """All of its processes."""
        for each in [each for each in self._live if each._replace(copy=0) == bot._replace(copy=0)]:
            self._end(each)

    def _end(self, bot: Bot) -> None:
        if player := self._live.pop(bot, None):
            began = monotonic()
            self._sandbox.end(player.process)
            self.efforts[bot.number].starting += monotonic() - began

    def retire_all(self) -> None:
        for bot in list(self._live):
            self._end(bot)

    def costs(self, bot: Bot) -> tuple[Costs, list[Profiled]]:
        """Of its process, if it has one."""
        if (player := self._live.get(bot)) is None:
            return Costs(), []
        return Costs(player.load_time, self._sandbox.peak_memory(player.process)), player.profile

    def check_code(self, bot: Bot, fault: Fault | None = None) -> None:
        """Before what a bot did is counted: raises ArenaError if its code has changed."""
        # A package hashes slowly.
        if bot.entry.path or (fault and fault.reason == FaultReason.LOAD):
            self._guard.check(bot.entry)

    def _start(self, bot: Bot) -> LoadedBot:
        self.check_code(bot)
        if (layout := self._layouts.get(bot.entry.path)) is None:
            layout = self._layouts[bot.entry.path] = self._layout(bot.entry)
        if is_program(Path(layout.main)):
            return self._start_program(bot, layout)
        key = bot.entry.digest, bot.entry.path
        libraries = self._libraries.get(key, ())
        process = self._sandbox.start(layout, partial(self._on_output, bot), None, libraries)
        player = self._loaded(
            bot, process, partial(PythonPlayer, process, bot, layout, self._sandbox.limits)
        )
        self._libraries.setdefault(key, player.libraries)
        return player

    def _start_program(self, bot: Bot, layout: Layout) -> LoadedBot:
        if self._builder is None:
            from arena.sandbox.building.builder import Builder  # which most referees never need

            self._builder = Builder(self._root, self._private, self._sandbox.limits)
        if bot.entry not in self._runnables:
            self._runnables[bot.entry] = self._builder.runnable(bot.entry, layout)
        runnable, printed = self._runnables[bot.entry], bytearray()

        def on_output(data: bytes) -> None:
            printed[:] = (printed + data)[-_LAST_WORDS:]
            self._on_output(bot, data)

        def last_words() -> bytes:
            self._sandbox.collect_output()
            return bytes(printed)

        process = self._sandbox.start(runnable.layout, on_output, runnable.program)
        limits = self._sandbox.limits
        return self._loaded(
            bot,
            process,
            lambda: ProgramPlayer(process, runnable, bot.entry.params, limits, last_words),
        )

    def _loaded(self, bot: Bot, process: ConfinedProcess, load: Callable[[], LoadedT]) -> LoadedT:
        try:
            player = load()
        except Forfeit:
            self._sandbox.end(process)
            raise
        finally:
            effort = self.efforts[bot.number]
            effort.starts += 1
            effort.starting += monotonic() - process.began
        self._sandbox.note_loaded(process)
        self._sandbox.take_output(process)  # what it printed while loading belongs to no move
        return player

    def _layout(self, entry: Entry) -> Layout:
        if not entry.path:
            return Layout()
        home = entry.home(self._root)
        main = entry.main_file(self._root).relative_to(home)
        return Layout(str(home), str(main), entry.with_siblings, entry.package)
