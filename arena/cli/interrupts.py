"""How a command that plays matches takes Ctrl-C, SIGTERM and the loss of its terminal."""

import signal
import sys
from collections.abc import Callable
from pathlib import Path

from arena.cli import streams
from arena.cli.progress import say

INTERRUPTED = 130


def play_until_interrupted(play: Callable[[], Path]) -> tuple[Path, bool]:
    """The folder that was played into, and whether Ctrl-C cut it short."""
    from arena.runs.session import Interrupted

    outlast_the_terminal()
    try:
        return play(), False
    except Interrupted as stop:
        say("Interrupted.")
        interrupt_once()
        return stop.folder, True


def outlast_the_terminal() -> None:
    """A terminal that closes, or a connection that drops, must not cost the night's matches."""
    if sys.platform != "win32":
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
    sys.stdout = streams.forgiving(sys.stdout)
    interrupt_once()


def interrupt_once() -> None:
    """SIGTERM is Ctrl-C. A second of either must not cut short the clearing up after the first."""

    def interrupt(number: int, frame: object) -> None:
        for ignored in (signal.SIGINT, signal.SIGTERM):
            signal.signal(ignored, lambda number, frame: None)
        raise KeyboardInterrupt

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, interrupt)
