"""Puts a bot's exception into words."""

import os
import traceback
from importlib.machinery import SourceFileLoader

from arena.botside.loader import NotABot
from arena.botside.wire import note

_HOST = os.path.dirname(__file__)
_ARENA = os.path.dirname(_HOST)
_LONGEST_MESSAGE, _LONGEST_TRACEBACK = 500, 4000  # even escaped, they fit in a note
_MOST_FRAMES = 200  # describing a runaway recursion must not use up the move's time
_IMPORT_MACHINERY = SourceFileLoader.get_data.__code__.co_filename.partition(".")[0]
COMPILED = ("arena/", "arena\\")  # the core knows its source by relative paths
_HIDDEN = (_HOST, _IMPORT_MACHINERY, *COMPILED)


def describe(error: BaseException, home: str) -> bytes:
    """A note with the error's message, its place in the bot's own code, and its traceback."""
    if isinstance(error, NotABot):
        return note(error=str(error), memory=False, traceback=error.clue)
    traceback.clear_frames(error.__traceback__)  # frees what a memory hog still holds
    report = traceback.TracebackException.from_exception(error, limit=-_MOST_FRAMES)
    report.stack[:] = [frame for frame in report.stack if not frame.filename.startswith(_HIDDEN)]
    places = [(frame.filename, frame.lineno) for frame in report.stack]
    message = str(report)
    if isinstance(error, SyntaxError):
        message = str(error.msg)
        places.append((str(error.filename), error.lineno))
    elif isinstance(error, SystemExit):
        message = "the bot called exit()"
    own = [place for place in places if place[0].startswith(home + os.sep)]
    own = own or [place for place in places if not place[0].startswith(_ARENA + os.sep)]
    where = f"{os.path.basename(own[-1][0])}, line {own[-1][1]}" if own else ""
    return note(
        error=f"{type(error).__name__}: {message}".removesuffix(": ")[:_LONGEST_MESSAGE],
        where=where,
        memory=isinstance(error, MemoryError),
        traceback="".join(report.format())[-_LONGEST_TRACEBACK:],
    )
