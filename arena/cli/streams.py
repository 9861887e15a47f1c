"""A command's streams and its signals. Losing the terminal ends nothing."""

import atexit
import contextlib
import errno
import io
import os
import signal
import stat
import sys
import threading
import time
from collections.abc import Callable
from math import inf
from pathlib import Path
from typing import Any, TextIO

from arena.text import printable

_READER_GONE = (errno.EPIPE, errno.EIO, errno.EBADF, errno.EINVAL)  # the last is Windows's word
_PATIENCE = 1.0  # seconds
_LINE_ENDS = b"\n", b"\x1b[2K"  # the second wipes the line, as a bar does when it is done
INTERRUPTED = 130


class _Silence:
    """A terminal's sign of life, for whatever takes long and has no progress of its own."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self._since, self._is_shown = time.monotonic(), False

    def end(self, written: bytes) -> None:
        """With the lock. A line that is left open, as by a prompt or a bar, is not written over."""
        if self._is_shown:
            self._show("")
        self._since = time.monotonic() if written.endswith(_LINE_ENDS) else inf

    def watch(self) -> None:
        while True:
            time.sleep(_PATIENCE / 4)
            with self.lock:
                if (seconds := time.monotonic() - self._since) > _PATIENCE:
                    self._show(f"Working, for {clock(seconds)} so far")

    def stop(self) -> None:
        with self.lock:
            self.end(b"")

    def _show(self, line: str) -> None:
        self._is_shown = bool(line)
        with contextlib.suppress(OSError):
            os.write(2, f"\r\x1b[2K{line}".encode())


_silence = _Silence()


def show_long_waits() -> None:
    """Not beside a pipe, whose reader may be drawing on the same terminal."""
    is_plain = sys.platform == "win32" or os.environ.get("TERM") == "dumb"
    if sys.stderr.isatty() and not is_plain and not stat.S_ISFIFO(os.fstat(1).st_mode):
        sys.stdout = forgiving(sys.stdout) if sys.stdout.isatty() else sys.stdout
        threading.Thread(target=_silence.watch, daemon=True).start()
        atexit.register(_silence.stop)


class _Forgiving(io.FileIO):
    def write(self, data: Any) -> int:
        try:
            with _silence.lock:
                if self.isatty():
                    _silence.end(bytes(data[-8:]))
                return super().write(data)
        except OSError as error:
            # Progress is never worth a failure, but a result that cannot be saved is.
            if error.errno in _READER_GONE or self.fileno() == 2:
                return len(data)
            raise


def open_missing() -> None:
    """Or the next file to be opened would take a closed stream's number, and its output."""
    for number, name in enumerate(("stdin", "stdout", "stderr")):
        try:
            os.fstat(number)
        except OSError:
            os.set_inheritable(os.open(os.devnull, os.O_RDWR), True)
        if getattr(sys, name) is None:
            setattr(sys, name, os.fdopen(number, "w" if number else "r", closefd=False))


def write_any_letter() -> None:
    """Off the console, Windows would use a code page that lacks most of the world's letters."""
    encoding = "utf-8" if sys.platform == "win32" else None
    for stream, errors in ((sys.stdout, "replace"), (sys.stderr, "backslashreplace")):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=encoding, errors=errors)


def forgiving(stream: TextIO) -> TextIO:
    if stream not in (sys.__stdout__, sys.__stderr__):
        return stream  # somebody's own, such as a test's
    if sys.platform == "win32" and stream.isatty():
        return stream  # only Python's own writes any character to a console
    stream.flush()
    raw = io.BufferedWriter(_Forgiving(stream.fileno(), "w", closefd=False))
    return io.TextIOWrapper(raw, stream.encoding, stream.errors, line_buffering=True)


def file_output() -> TextIO:
    """A file's format is UTF-8 with plain newlines, whatever the terminal's is."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace", newline="\n")
    return sys.stdout


def say(message: str) -> None:
    print(printable(message), file=sys.stderr, flush=True)


def clock(seconds: float) -> str:
    minutes, second = divmod(round(seconds), 60)
    hours, minute = divmod(minutes, 60)
    if hours >= 48:
        return f"{hours / 24:.1f} days"
    return (
        f"{hours}h {minute:02}m" if hours else f"{minute}m {second:02}s" if minute else f"{second}s"
    )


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
    sys.stdout = forgiving(sys.stdout)
    interrupt_once()


def interrupt_once() -> None:
    """SIGTERM is Ctrl-C. A second of either must not cut short the clearing up after the first."""

    def interrupt(number: int, frame: object) -> None:
        for ignored in (signal.SIGINT, signal.SIGTERM):
            signal.signal(ignored, lambda number, frame: None)
        raise KeyboardInterrupt

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, interrupt)
