"""The bot's view of its clock."""

from math import inf
from time import process_time_ns

from arena.botside.wire import STAMP_SIZE


class Turn:
    """The move being thought about. The host sets these before each call of `play`."""

    question = b""  # begins with the CPU time at which the clock started; read only on demand
    seconds = inf


turn = Turn()


def time_left() -> float:
    """Seconds of CPU time left for this move. Outside a match, infinity."""
    if not turn.question:
        return inf
    started = int.from_bytes(turn.question[:STAMP_SIZE])
    return max(0.0, turn.seconds - (process_time_ns() - started) / 1e9)
