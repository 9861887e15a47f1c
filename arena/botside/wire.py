"""The private protocol between a referee and a bot's process: one write and one read a move.

A question is a stamp, a body and a newline. The stamp is the referee's last reading of the bot's
CPU clock. It tells the bot when its time runs out, and since an answer must begin with it, junk
and second answers stand out.

For a move, the body is the match's heading, if this is the bot's first turn, and then every move
since its last turn, each after a tab. The answer is the stamp, a tab and the move's text.
In a game with secrets, the moves give way to one word, which is the bot's packed view.
One more tab at the end of the body says that the match is over, to a bot that wants to know.
Anything else, in either direction, is the stamp and one line of JSON.
"""

import encodings.unicode_escape  # noqa: F401 (once in the fork server, not in every bot)
import json
import marshal
from binascii import a2b_base64
from types import SimpleNamespace
from typing import Any, NamedTuple

STAMP_SIZE = 8
TAB = b"\t"
LONGEST_MOVE = 200  # so that an answer is one atomic write
LONGEST_NOTE = 2**19
OUTPUT_LIMIT = 2**18  # bytes kept of what a bot prints, and as many of its tracebacks
LARGEST_OUTPUT_LIMIT = 2**26
MOST_GAMES, LONGEST_GAME = 100, 50  # matching a pattern can take the square of its length
# Exit statuses: the bot closed its descriptors; one of its signal handlers raised out of turn.
CONNECTION_LOST, STRAY_EXCEPTION = 121, 122
MOST_PROFILED = 200


class Profiled(NamedTuple):
    """One function of a profile. Its times are in seconds, without and with what it calls."""

    name: str
    calls: int
    own: float
    total: float


class PrintLimit(NamedTuple):
    """How many bytes of a bot's output are kept: in all, or for each match."""

    size: int = OUTPUT_LIMIT
    each_match: bool = False


USUAL_PRINT_LIMIT = PrintLimit()


def heading(game: str, deal: str, seed: int) -> str:
    return f"{seed}\0{game}\0{deal}".encode("unicode_escape").decode()


def read_heading(data: bytes) -> tuple[str, str, int]:
    seed, game, deal = data.decode("unicode_escape").split("\0", 2)
    return game, deal, int(seed)


def read_view(packed: bytes | str) -> SimpleNamespace:
    """As `games/views.py` has packed it. It comes from the referee, and never from a bot."""
    return SimpleNamespace(**marshal.loads(a2b_base64(packed)))


def is_games(names: object) -> bool:
    """Whether it can stand as a bot's GAMES."""
    return (
        isinstance(names, list | tuple | set | frozenset)
        and len(names) <= MOST_GAMES
        and all(isinstance(name, str) and len(name) <= LONGEST_GAME for name in names)
    )


def note(**fields: Any) -> bytes:
    return json.dumps(fields).encode() + b"\n"
