"""What the director needs of a pairing. A new pairing is one module that offers this."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple, Protocol

from arena.referee.record import Record
from arena.store.settings import MOST_ROUNDS


class Meeting(NamedTuple):
    """Who is to play whom. Games and bots are known by their places in the run's lists."""

    match: int
    game: int
    round: int
    players: tuple[int, ...]


class Pairing(Protocol):
    """Gives the rounds in order, with matches numbered from 1.

    A round may depend on the seed and on results, but never on the order or the moment in which
    they arrive. So any number of workers, and any break, give the same matches.
    """

    rounds: int
    planned: int  # matches; both shrink if it ends early
    stretch: int = MOST_ROUNDS  # after each so many rounds, it draws new tables

    def restore(self, stored: Iterable[Record], first_missing: int) -> None:
        """Take up a stored run. Rounds that end before `first_missing` may be left out."""

    def next_round(self) -> list[Meeting]:
        """Empty while it waits for results, and after the last."""

    def next_block(self, rounds: int) -> Iterator[list[Meeting]]:
        """Up to so many rounds, as far as they are ready, with a list for each table of a game."""
        pairs: dict[tuple[int, ...], list[Meeting]] = {}
        for meetings in islice(iter(self.next_round, []), rounds):
            for each in meetings:
                pairs.setdefault((each.game, *sorted(each.players)), []).append(each)
        return iter(pairs.values())

    def accept(self, records: list[Record]) -> list[Record]:
        """Hear of results. Returns those, new or held back earlier, that are now to be stored."""
        return records

    def status(self) -> str:
        """A few words for the progress line, where the time left would mislead."""
        return ""
