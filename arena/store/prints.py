"""What one bot printed, by match and move, as lines of JSON. Runs and contests both keep it so."""

import contextlib
import json
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from arena.botside.wire import OUTPUT_LIMIT
from arena.referee.journal import Printed
from arena.text import printable

WHOLE_MATCH = 0  # as a hand and a move, for Arena's own remark
_FULL = f"No more of its output was kept: the limit is {OUTPUT_LIMIT >> 10} KB."


def as_lines(prints: Iterable[Printed], written: int) -> str:
    """As many as fit after `written` characters. The last line then says that the log is full."""
    lines = []
    for each in prints:
        if (room := OUTPUT_LIMIT - written) <= 0:
            break
        lines.append(_line(each._replace(text=printable(each.text[:room], keep="\n\t"))))
        written += len(lines[-1])
        if written >= OUTPUT_LIMIT:
            lines.append(_line(_full(each.match)))
    return "".join(lines)


def printed_in(row: dict[str, Any], match: int) -> Printed:
    """The row may come from anyone."""
    return Printed(match, int(row["hand"]), int(row["move"]), printable(row["text"], keep="\n\t"))


class PrintLog:
    def __init__(self, lines: str) -> None:
        self._matches: defaultdict[int, dict[tuple[int, int], Printed]] = defaultdict(dict)
        self._is_full = False
        for line in lines.split("\n"):
            with contextlib.suppress(ValueError, TypeError, LookupError, RecursionError):
                row = json.loads(line)  # a kill may have torn it
                each = printed_in(row, int(row["match"]))
                self._matches[each.match][each.hand, each.move] = each  # a replayed match's last
                self._is_full |= each.hand == WHOLE_MATCH

    def kept_of(self, match: int) -> list[Printed]:
        return list(self._matches.get(match, {}).values())

    def of(self, match: int) -> list[Printed]:
        """With a remark where the log may have had no room for them."""
        return self.kept_of(match) or [_full(match)] * self._is_full


def _full(match: int) -> Printed:
    return Printed(match, WHOLE_MATCH, WHOLE_MATCH, _FULL)


def _line(printed: Printed) -> str:
    return json.dumps(printed._asdict(), ensure_ascii=False) + "\n"
