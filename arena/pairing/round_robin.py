"""Which matches a run has. A deal or seed follows from the run's seed and names alone."""

from collections.abc import Container, Iterator, Sequence
from hashlib import blake2b
from random import Random

from arena.games.registry import load_game
from arena.players.cache import MOST_LIVE
from arena.referee.record import Fixture
from arena.store.settings import Lineup, Settings

_GROUP = MOST_LIVE - 2


def derive(*parts: object) -> int:
    """128 bits by a one-way hash: no bot can work back from its own seed to any other."""
    text = "\0".join(map(str, parts))
    return int.from_bytes(blake2b(text.encode(), digest_size=16).digest())


def load_seed(run_seed: int, name: str) -> int:
    return derive(run_seed, "load", name) >> 64


def match_seeds(run_seed: int, game: str, round_: int, first: str, second: str) -> tuple[int, int]:
    """For players 0 and 1."""
    return divmod(derive(run_seed, "match", game, round_, first, second), 2**64)


class Schedule:
    """Matches are numbered by round, then by game, then by pair."""

    def __init__(self, settings: Settings, names: Sequence[str], lineup: Lineup) -> None:
        self._settings, self._names = settings, names
        self._games = [load_game(name) for name in settings.games]
        pairings = lineup.pairings()
        self.places = {pairing: place for place, pairing in enumerate(pairings, 1)}
        self.per_round = len(pairings)
        self.total = self.per_round * settings.rounds
        # A referee cannot keep a large field alive. So it keeps one group, and the rest file past.
        self.is_large = len(set().union(*lineup.entrants)) > MOST_LIVE
        if self.is_large:
            pairings.sort(key=lambda pairing: (pairing[1] // _GROUP, pairing[2], pairing[1]))
        self._order = [(self.places[pairing], *pairing) for pairing in pairings]

    def deal(self, game: int, round_: int) -> str:
        if chosen := self._settings.deals:
            return chosen[(round_ - 1) // 2 % len(chosen)]
        seed = derive(self._settings.seed, "deal", self._settings.games[game], round_)
        return self._games[game].random_deal(Random(seed))

    def fixtures(self, rounds: range, skip: Container[int]) -> Iterator[Fixture]:
        """These rounds' matches, each pair's together, in an order that starts few processes."""
        seed, games, names = self._settings.seed, self._settings.games, self._names
        deals = {
            round_: [self.deal(game, round_) for game in range(len(games))] for round_ in rounds
        }
        for place, game, a, b in self._order:
            for round_ in rounds:
                number = (round_ - 1) * self.per_round + place
                if number not in skip:
                    players = first, second = (a, b) if round_ % 2 else (b, a)
                    seeds = match_seeds(seed, games[game], round_, names[first], names[second])
                    yield Fixture(number, game, round_, deals[round_][game], players, seeds)
