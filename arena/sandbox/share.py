"""Each referee's share of the machine, so that no bot can take what another needs."""

from typing import NamedTuple

from arena.errors import ArenaError
from arena.sandbox import machine

MOST_THREADS = 256
_OWN_THREADS = 8  # a referee's, its fork server's and the director's, with some to spare
_FEWEST_THREADS = 4
_PLENTY = 8 * MOST_THREADS  # enough to absorb what a bot starts between two of the watchdog's looks


class Share(NamedTuple):
    referees: int
    memory: int  # bytes that its bots may hold before idle ones are ended
    threads: int  # for each of the two bots in play, and as many for the idle ones together
    threads_are_scarce: bool  # so each must be asked for

    def warning(self) -> str:
        if self.threads == MOST_THREADS:
            return ""
        return (
            f"This system's limit on processes leaves each bot {self.threads} threads, not "
            f"{MOST_THREADS}. For more, raise it (ulimit -u) or use fewer --workers."
        )


def share_among(referees: int) -> Share:
    """There may be fewer referees than were asked for, if the system allows no more."""
    spare = min(machine.spare_threads(), 2**31)
    referees = min(referees, int(spare) // (_OWN_THREADS + 3 * _FEWEST_THREADS))
    if referees < 1:
        raise ArenaError(
            "This system's limit on processes leaves too few to play a match. "
            "Raise it (ulimit -u), or end some other programs."
        )
    each = int(spare) // referees - _OWN_THREADS
    memory = machine.usable_memory() // 2 // referees
    return Share(referees, memory, min(each // 3, MOST_THREADS), each < _PLENTY)
