"""The pairings that go by results: adaptive and Swiss. Each game is paired a round at a time.

A bye is a meeting with an extra, empty place, so no bot has two before all have had one. No
matching library is used: a new version of one could break ties otherwise, and change a seed's
matches.
"""

from collections import Counter, deque
from collections.abc import Iterable, Sequence
from itertools import islice
from random import Random
from typing import Any, Protocol

import numpy as np

from arena.pairing.interface import Meeting, Pairing
from arena.ratings import skill
from arena.referee.record import DRAW, VOID, Record

Pair = tuple[int, int]  # player 0, player 1
# Each rating is blurred by its own uncertainty, and by at least this, before neighbours are paired.
LEAST_BLUR = 1.25  # about 60 Elo
# This share of the bots meets at random, which holds the scale together and exposes circles.
FAR_SHARE = 0.1
_CONSIDERED = 8  # the opponents that are looked at for each bot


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
            pairs = [(at, pair) for at, game in playing.items() for pair in game.pair(round_)]
            meetings = [
                Meeting(number, at, round_, pair)
                for number, (at, pair) in enumerate(pairs, self._match + 1)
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


class Adaptive(OneMatchEach):
    def __init__(self, entrants: Sequence[int], rounds: int, rng: Random) -> None:
        super().__init__(entrants, rounds)
        self._rng = rng
        self._records: dict[Pair, list[int]] = {}  # the lower bot's wins, draws and losses
        self._means = np.full(len(entrants), skill.MU)
        self._blurs = [skill.SIGMA] * len(entrants)
        self._byes: Counter[int] = Counter()

    def learn(self, results: list[tuple[int, int, int]]) -> None:
        for first, second, outcome in results:
            if outcome != VOID:
                record = self._records.setdefault((min(first, second), max(first, second)), [0] * 3)
                lower_won = outcome == int(second < first)
                record[1 if outcome == DRAW else 0 if lower_won else 2] += 1
        pairs = sorted(self._records)
        records = np.array([self._records[pair] for pair in pairs], float).reshape(-1, 3)
        draws = skill.draw_probability(records)
        fit = skill.fit(len(self.entrants), np.array(pairs, np.intp), records, draws, self._means)
        self._means, self._blurs = fit.means, np.maximum(fit.sigmas, LEAST_BLUR).tolist()

    def choose(self) -> list[Pair]:
        rng, bots = self._rng, list(range(len(self.entrants)))
        rng.shuffle(bots)
        if len(bots) % 2:
            bots.remove(resting := min(bots, key=self._byes.__getitem__))
            self._byes[resting] += 1
        far = 2 * int(FAR_SHARE * len(bots) / 2 + rng.random())
        means = self._means.tolist()
        bots[far:] = sorted(bots[far:], key=lambda bot: rng.gauss(means[bot], self._blurs[bot]))
        return list(zip(bots[::2], bots[1::2], strict=True))


class Swiss(OneMatchEach):
    def __init__(self, entrants: Sequence[int], rounds: int, rng: Random) -> None:
        super().__init__(entrants, rounds)
        self._rng, self._bots = rng, len(entrants)
        self._size = self._bots + self._bots % 2
        self._scores = [0] * self._size  # wins less losses
        self._met: list[set[int]] = [set() for _ in range(self._size)]
        self._lots = rng.sample(range(self._size), self._size)
        self._unused: list[int] = []

    def learn(self, results: list[tuple[int, int, int]]) -> None:
        for *players, outcome in results:
            for seat, bot in enumerate(players):
                self._scores[bot] += 1 if outcome == seat else 0 if outcome == DRAW else -1

    def choose(self) -> list[Pair]:
        if self._size > self._bots:  # so that the bye goes to one of the lowest
            self._scores[-1] = min(self._scores[:-1]) - 1
        # While each has met fewer than half of the others, a round with no rematch always exists.
        # Past that, pairing freely could leave none, so the rounds come from a round robin's.
        pairs = self._freely() if 2 * self.last_round <= self._size else self._from_a_round_robin()
        return [pair for pair in pairs if max(pair) < self._bots]

    def _freely(self) -> list[Pair]:
        """From the top down, each takes the best of the next few that it has not met."""
        waiting = sorted(
            range(self._size), key=lambda bot: (-self._scores[bot], self._rng.random())
        )
        pairs: list[Pair] = []
        stranded = []
        while waiting:
            bot = waiting.pop(0)
            new = islice((other for other in waiting if other not in self._met[bot]), _CONSIDERED)
            if (other := min(new, key=lambda other: self._cost(bot, other), default=None)) is None:
                stranded.append(bot)
            else:
                waiting.remove(other)
                pairs.append((bot, other))
        for one, other in zip(stranded[::2], stranded[1::2], strict=True):
            self._split_a_pair(pairs, one, other)
        for one, other in pairs:
            self._met[one].add(other)
            self._met[other].add(one)
        return pairs

    def _split_a_pair(self, pairs: list[Pair], one: int, other: int) -> None:
        """Two that have met take one each from the lowest pair that allows it. One always does."""
        at, a, b = next(
            (at, a, b)
            for at in reversed(range(len(pairs)))
            for a, b in (pairs[at], pairs[at][::-1])
            if a not in self._met[one] and b not in self._met[other]
        )
        pairs[at : at + 1] = [(a, one), (b, other)]

    def _from_a_round_robin(self) -> list[Pair]:
        """Of the rounds of the circle method that are left, the one that pairs most nearly."""
        circle = self._size - 1
        self._unused = self._unused or list(range(circle))
        turns, reach = np.array(self._unused)[:, None], np.arange(self._size // 2)
        one, other = (turns + reach) % circle, (turns - reach) % circle
        other[:, 0] = circle  # the place that stays still
        lots, scores = np.array(self._lots), np.array(self._scores)
        one, other = lots[one], lots[other]
        seats = np.array([*self.seats, 0])
        costs = np.abs(scores[one] - scores[other]) + _clash(seats[one], seats[other])
        best = int(costs.sum(axis=1).argmin())
        del self._unused[best]
        return list(zip(one[best].tolist(), other[best].tolist(), strict=True))

    def _cost(self, one: int, other: int) -> int:
        seats = [self.seats[bot] if bot < self._bots else 0 for bot in (one, other)]
        return int(abs(self._scores[one] - self._scores[other]) + _clash(*seats))


def _clash(one: Any, other: Any) -> Any:
    """The cost of pairing two that are both due the same seat, as numbers or as arrays."""
    return (one * other > 0) * (one * other) ** 2 * 2
