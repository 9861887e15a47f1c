"""Standard streams whose loss ends nothing: a closed pipe, or a terminal that has gone."""

import errno
import io
import os
import sys
from typing import Any, TextIO

_READER_GONE = (errno.EPIPE, errno.EIO, errno.EBADF, errno.EINVAL)  # the last is Windows's word


class _Forgiving(io.FileIO):
    def write(self, data: Any) -> int:
        try:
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
