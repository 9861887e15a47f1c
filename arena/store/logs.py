"""`arena.log`, and each bot's capped logs. Losing a line of log never stops a run."""

import contextlib
import json
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from arena.botside.wire import LARGEST_OUTPUT_LIMIT, OUTPUT_LIMIT
from arena.entries.entry import Entry
from arena.referee.journal import BotLogs, Printed
from arena.text import printable

WHOLE_MATCH = 0  # as a hand and a move, for Arena's own remark
_TO_KEEP_MORE = " --log-size raises it."
RUN_LOG = "arena.log"
FOLDER = "logs"
_LARGEST_PRINT_LOG = 2 * LARGEST_OUTPUT_LIMIT  # each resume may add to it


def as_lines(prints: Iterable[Printed], written: int, limit: int, way_out: str = "") -> str:
    """As many as fit after `written` characters. The last line then says that the log is full."""
    lines = []
    for each in prints:
        if (room := limit - written) <= 0:
            break
        lines.append(_line(each._replace(text=printable(each.text[:room], keep="\n\t"))))
        written += len(lines[-1])
        if written >= limit:
            remark = f"No more of its output was kept: the limit is {limit >> 10:,} KB.{way_out}"
            lines.append(_line(Printed(each.match, WHOLE_MATCH, WHOLE_MATCH, remark)))
    return "".join(lines)


def printed_in(row: dict[str, Any], match: int) -> Printed:
    """The row may come from anyone."""
    return Printed(match, int(row["hand"]), int(row["move"]), printable(row["text"], keep="\n\t"))


class PrintLog:
    def __init__(self, lines: str) -> None:
        self._matches: defaultdict[int, dict[tuple[int, int], Printed]] = defaultdict(dict)
        self._full: list[Printed] = []
        for line in lines.split("\n"):
            with contextlib.suppress(ValueError, TypeError, LookupError, RecursionError):
                row = json.loads(line)  # a kill may have torn it
                each = printed_in(row, int(row["match"]))
                self._matches[each.match][each.hand, each.move] = each  # a replayed match's last
                self._full += [each] * (each.hand == WHOLE_MATCH)

    def matches(self) -> list[int]:
        return list(self._matches)

    def kept_of(self, match: int) -> list[Printed]:
        return list(self._matches.get(match, {}).values())

    def of(self, match: int) -> list[Printed]:
        """With a remark where the log may have had no room for them."""
        return self.kept_of(match) or [each._replace(match=match) for each in self._full[-1:]]


def _line(printed: Printed) -> str:
    return json.dumps(printed._asdict(), ensure_ascii=False) + "\n"


def bot_log(folder: Path, entry: Entry) -> Path:
    return folder / FOLDER / f"{entry.slug}.log"


def print_log(folder: Path, entry: Entry) -> Path:
    return folder / FOLDER / f"{entry.slug}.jsonl"


def read_print_log(folder: Path, entry: Entry) -> PrintLog:
    with contextlib.suppress(OSError), print_log(folder, entry).open("rb") as file:
        return PrintLog(file.read(_LARGEST_PRINT_LOG).decode("utf-8", "replace"))
    return PrintLog("")


def read_bot_log(folder: Path, entry: Entry) -> str:
    """Nothing if there is no log."""
    with contextlib.suppress(OSError), bot_log(folder, entry).open("rb") as file:
        return file.read(_LARGEST_PRINT_LOG).decode("utf-8", "replace")
    return ""


class Logs:
    def __init__(self, folder: Path, entries: Sequence[Entry], limit: int = OUTPUT_LIMIT) -> None:
        self._folder, self._entries, self._limit = folder, entries, limit
        self._written: Counter[tuple[int, str]] = Counter()

    def write(self, source: str, message: str) -> None:
        """Add a line to the run's log. Safe from any thread."""
        line = f"{time.strftime('%Y-%m-%d %H:%M:%S')} {source}: {printable(message)}\n"
        _append(self._folder / RUN_LOG, line)

    def keep(self, logs: BotLogs) -> None:
        """Each kind has its own allowance, so that a flood of output hides no traceback."""
        for bot, data in logs.output.items():
            self._add(bot, "output", data.decode("utf-8", "replace"), len(data))
        for bot, text in logs.tracebacks.items():
            self._add(bot, "errors", text, len(text))
        for bot, prints in logs.by_move.items():
            self.keep_by_move(bot, prints)

    def keep_by_move(self, bot: int, prints: Iterable[Printed]) -> None:
        if lines := as_lines(prints, self._written[bot, "by move"], self._limit, _TO_KEEP_MORE):
            self._written[bot, "by move"] += len(lines)
            _append(print_log(self._folder, self._entries[bot]), lines)

    def keep_earlier(self, bot: int, text: str) -> None:
        """Its log from the run whose matches are reused."""
        if text:
            text = printable(text, keep="\n\t")
            self._append_for(bot, f"{text}\n--- the earlier run's log ends\n")

    def _add(self, bot: int, kind: str, text: str, size: int) -> None:
        limit = self._limit if kind == "output" else OUTPUT_LIMIT
        room = limit - self._written[bot, kind]
        self._written[bot, kind] += size
        if room >= 0:
            data = printable(text[:room], keep="\n\t").encode()
            kept = data[:room].decode("utf-8", "ignore")
            self._written[bot, kind] += max(0, len(data) - size)
            if self._written[bot, kind] > limit:
                kept += f"\n--- no more {kind} kept: the limit is {limit >> 10:,} KB\n"
            self._append_for(bot, kept)

    def _append_for(self, bot: int, text: str) -> None:
        _append(bot_log(self._folder, self._entries[bot]), text)


def _append(path: Path, text: str) -> None:
    with contextlib.suppress(OSError):
        if path.parent.name == FOLDER:
            path.parent.mkdir(exist_ok=True)
        with path.open("a", encoding="utf-8") as file:
            file.write(text)
