"""What a referee keeps for the bots' logs until it is collected: output, and faults."""

import logging
import threading
from collections import Counter, defaultdict
from typing import NamedTuple

from arena.botside.wire import OUTPUT_LIMIT, PrintLimit
from arena.referee.players import Bot
from arena.sandbox.limits import Fault

_LOGGED_FORFEITS = 20  # in the run's log, for each bot; the database has them all
MATCH_OVER = "match_over"  # begins the occasion of a fault that forfeits nothing
log = logging.getLogger("arena.referee")


class Printed(NamedTuple):
    """What a bot printed while it chose one move. Hands and moves count from 1."""

    match: int
    hand: int
    move: int
    text: str


class BotLogs(NamedTuple):
    """By each bot's number."""

    output: dict[int, bytes]
    tracebacks: dict[int, str]
    by_move: dict[int, list[Printed]]
    after_match: dict[int, Fault]  # the first in its match_over


class Journal:
    def __init__(self, limit: PrintLimit) -> None:
        self._limit, self._latest_match = limit, 0
        self._lock = threading.Lock()  # output comes from the watchdog's thread
        self._output: defaultdict[int, bytearray] = defaultdict(bytearray)
        self._tracebacks: defaultdict[int, str] = defaultdict(str)
        self._by_move: defaultdict[int, list[Printed]] = defaultdict(list)
        self._after_match: dict[int, Fault] = {}
        self._placed: Counter[int] = Counter()
        self._printed: Counter[int] = Counter()
        self._traced: Counter[int] = Counter()
        self._forfeits: Counter[int] = Counter()

    def add_output(self, bot: Bot, data: bytes) -> None:
        with self._lock:
            most = OUTPUT_LIMIT if self._limit.each_match else self._limit.size
            room = most + 1 - self._printed[bot.number]  # one byte over says "and more"
            if room > 0:
                self._output[bot.number] += data[:room]
                self._printed[bot.number] += len(data)

    def add_printed(self, bot: Bot, printed: Printed) -> None:
        if self._limit.each_match and printed.match != self._latest_match:
            self._latest_match = printed.match
            self._placed.clear()
        if self._placed[bot.number] <= self._limit.size:
            self._placed[bot.number] += len(printed.text)
            kept = self._by_move[bot.number]
            if kept and kept[-1][:3] == printed[:3]:  # its match_over, after its forfeit
                printed = printed._replace(text=kept.pop().text + printed.text)
            kept.append(printed)

    def add_fault(self, bot: Bot, fault: Fault, occasion: str) -> None:
        """A line goes to the run's log, and the traceback to the bot's."""
        if occasion.startswith(MATCH_OVER):
            self._after_match.setdefault(bot.number, fault)
        self._forfeits[bot.number] += 1
        if self._forfeits[bot.number] <= _LOGGED_FORFEITS:
            name = bot.entry.name
            log.warning("%s failed in %s: %s: %s", name, occasion, fault.reason, fault.detail)
        if self._traced[bot.number] <= OUTPUT_LIMIT:
            text = f"--- {occasion}: {fault.reason}: {fault.detail}\n{fault.traceback}"
            self._tracebacks[bot.number] += text
            self._traced[bot.number] += len(text)

    def collect(self) -> BotLogs:
        """All that is new since the last call."""
        with self._lock:
            output = {bot: bytes(data) for bot, data in self._output.items()}
            logs = BotLogs(output, dict(self._tracebacks), dict(self._by_move), self._after_match)
            self._after_match = {}
            self._output.clear()
            self._tracebacks.clear()
            self._by_move.clear()
        return logs
