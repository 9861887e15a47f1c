"""A bar at a terminal, and elsewhere a line now and then."""

import sys
import time
from typing import TYPE_CHECKING, Self

from arena.cli.streams import clock, say
from arena.text import printable

if TYPE_CHECKING:
    from rich.live import Live

_FIRST_ESTIMATE = 1.0  # seconds; sooner, it would be mostly the cost of starting
_REDRAW, _LONGEST_SILENCE = 0.1, 60


class Progress:
    """A duel sends a note on its test, which is shown instead of the time left."""

    def __init__(self, things: str = "matches") -> None:
        self._things = things
        self._start: tuple[float, int] | None = None
        self._next_line = 0.0
        self._on_terminal = sys.stderr.isatty()
        self._live: Live | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._live:
            self._live.stop()
            self._live = None

    def warn(self, message: str) -> None:
        if self._live:
            self._live.console.print(printable(message), soft_wrap=True)
        else:
            say(message)

    tell = warn

    def progress(self, done: int, total: int, note: str) -> None:
        now = time.monotonic()
        if self._start is None:
            self._start = now, done
            self._next_line = now if self._on_terminal else now + 2 * _FIRST_ESTIMATE
        if self._on_terminal and done >= total and not note:  # a full bar would hide what follows
            self._start = None
            self.__exit__()
            return
        if now < self._next_line:
            return
        elapsed, played = now - self._start[0], done - self._start[1]
        parts = [f"{done:,} matches" if note else f"{done:,}/{total:,} {self._things}"]
        if elapsed >= _FIRST_ESTIMATE and played:
            rate = played / elapsed
            parts.append(f"{rate:,.0f}/s" if rate >= 10 else f"{rate:.2g}/s")
            if not note:
                parts.append(f"{clock((total - done) / rate)} left")
        line = ", ".join([*parts, note] if note else parts)
        if self._on_terminal:
            self._draw(None if note else done / total, line)
            self._next_line = now + _REDRAW
        else:
            say(line)
            self._next_line = now + min(elapsed, _LONGEST_SILENCE)

    def _draw(self, fraction: float | None, line: str) -> None:
        from rich.live import Live
        from rich.progress_bar import ProgressBar
        from rich.table import Table
        from rich.text import Text

        from arena.report.terminal.console import plain_console

        if self._live is None:
            self._live = Live(
                console=plain_console(stderr=True),
                auto_refresh=False,
                transient=True,
                redirect_stdout=False,
                redirect_stderr=False,
            )
            self._live.start()
        row = Table.grid(padding=(0, 1))
        bar = [] if fraction is None else [ProgressBar(1, fraction, width=24)]
        row.add_row(*bar, Text(line))
        self._live.update(row, refresh=True)
