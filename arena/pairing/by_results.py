"""What the pairings that go by results share. Each game is paired by itself, a round at a time."""

from collections import deque
from collections.abc import Iterable, Sequence
from typing import Protocol

from arena.pairing.interface import Meeting, Pairing
from arena.referee.record import Record

Pair = tuple[int, int]  # player 0, player 1


class GamePairing(Protocol):
    """One game's. Bots are known by their places among the run's entries."""

    last_round: int

    def is_ready(self, round_: int) -> bool:
        """Whether the results that this round depends on are in. Rounds are asked for in order."""

    def pair(self, round_: int) -> list[Pair]: ...

    def add(self, record: Record) -> None: ...

    def most_matches(self) -> int:
        """In all, those played included. It is exact once the last round is paired."""


class ByResults(Pairing):
    """Numbers the games' matches by round and then by game."""

    def __init__(self, games: dict[int, GamePairing], rounds: int) -> None:
        self._games, self.rounds = games, rounds
        self._last_round = max(game.last_round for game in games.values())
        self._round = self._match = 0
        self._restored: deque[list[Meeting]] = deque()
        self._count_planned()

    def restore(self, stored: Iterable[Record], first_missing: int) -> None:
        """Each round is paired again, from the results that it had then."""
        for record in stored:
            while self._match < record.match and (meetings := self._pair_next()):
                if meetings[-1].match >= first_missing:
                    self._restored.append(meetings)
            self._games[record.game].add(record)
        while meetings := self._pair_next():  # so that `planned` is as exact as it can be
            self._restored.append(meetings)

    def next_round(self) -> list[Meeting]:
        return self._restored.popleft() if self._restored else self._pair_next()

    def accept(self, records: list[Record]) -> list[Record]:
        for record in records:
            self._games[record.game].add(record)
        return records

    def _pair_next(self) -> list[Meeting]:
        meetings: list[Meeting] = []
        while not meetings and self._round < self._last_round:
            round_ = self._round + 1
            playing = {at: game for at, game in self._games.items() if round_ <= game.last_round}
            if not all(game.is_ready(round_) for game in playing.values()):
                break
            pairs = [(at, *pair) for at, game in playing.items() for pair in game.pair(round_)]
            meetings = [
                Meeting(number, at, round_, first, second)
                for number, (at, first, second) in enumerate(pairs, self._match + 1)
            ]
            self._round, self._match = round_, self._match + len(meetings)
            self._count_planned()
        return meetings

    def _count_planned(self) -> None:
        self.planned = sum(game.most_matches() for game in self._games.values())


class OneMatchEach:
    """A game in which each bot plays at most once a round, and is known by its place in it.

    A round is paired from the results of rounds that are somewhat older than the last. So the
    cores have other matches to play while a slow one ends, and the pairing still repeats.
    """

    def __init__(self, entrants: Sequence[int], rounds: int) -> None:
        self.entrants, self.last_round = entrants, rounds
        self.seats = [0] * len(entrants)  # times as player 0, less times as player 1
        self._places = {bot: place for place, bot in enumerate(entrants)}
        self._arrived: dict[int, list[tuple[int, int, int]]] = {}  # by round
        self._known = 0  # the last round that has been learned from

    def is_ready(self, round_: int) -> bool:
        needed = range(self._known + 1, _last_to_go_by(round_) + 1)
        return all(len(self._arrived.get(each, ())) == len(self.entrants) // 2 for each in needed)

    def pair(self, round_: int) -> list[Pair]:
        if new := range(self._known + 1, _last_to_go_by(round_) + 1):
            self.learn([result for each in new for result in self._arrived.pop(each)])
            self._known = new[-1]
        pairs = []
        for first, second in self.choose():
            # Player 0 is whoever has had that seat less; between equals, it goes by the round.
            if (self.seats[first], round_ % 2) > (self.seats[second], 0):
                first, second = second, first
            self.seats[first] += 1
            self.seats[second] -= 1
            pairs.append((self.entrants[first], self.entrants[second]))
        return pairs

    def add(self, record: Record) -> None:
        first, second = (self._places[bot] for bot in record.players)
        self._arrived.setdefault(record.round, []).append((first, second, record.outcome))

    def most_matches(self) -> int:
        return len(self.entrants) // 2 * self.last_round

    def learn(self, results: list[tuple[int, int, int]]) -> None:
        """Each is two players and an outcome. Their order must not matter."""
        raise NotImplementedError

    def choose(self) -> list[Pair]:
        """The next round's pairs, in either order."""
        raise NotImplementedError


def _last_to_go_by(round_: int) -> int:
    """Two rounds back at first. Later it lags by up to a quarter, and moves in longer steps."""
    step = 1 << max((round_ // 8).bit_length() - 1, 0)
    return (round_ - 1) // step * step - step
