"""Every pair meets on every deal. A gauntlet is the same, with fewer pairs."""

from collections.abc import Iterable

from arena.pairing.interface import Meeting, Pairing
from arena.referee.record import Record
from arena.store.settings import Lineup, Settings


class RoundRobin(Pairing):
    """Matches are numbered by round, then by game, then by pair. Seats alternate by round."""

    def __init__(self, settings: Settings, lineup: Lineup) -> None:
        games = range(len(settings.games))
        self._pairs = [(game, *pair) for game in games for pair in lineup.pairs(game)]
        self.rounds, self.planned = settings.rounds, settings.rounds * len(self._pairs)
        self._round = 0

    def restore(self, stored: Iterable[Record], first_missing: int) -> None:
        self._round = (first_missing - 1) // len(self._pairs)

    def next_round(self) -> list[Meeting]:
        if self._round >= self.rounds:
            return []
        numbered = enumerate(self._pairs, self._round * len(self._pairs) + 1)
        self._round = round_ = self._round + 1
        if round_ % 2:
            return [Meeting(number, game, round_, a, b) for number, (game, a, b) in numbered]
        return [Meeting(number, game, round_, b, a) for number, (game, a, b) in numbered]
