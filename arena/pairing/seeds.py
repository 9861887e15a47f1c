"""Every deal and every bot's dice follow from the run's seed, the game, the round and the names."""

import struct
from collections.abc import Iterable, Sequence
from functools import lru_cache
from hashlib import blake2b
from random import Random

from arena.entries.entry import Entry
from arena.games.registry import load_game
from arena.pairing.interface import Meeting
from arena.referee.players import Bot
from arena.referee.record import Fixture
from arena.store.settings import Settings

LONGEST_BLOCK = 10_000  # rounds that are played together; each pair needs all their deals


def derive(*parts: object) -> int:
    """128 bits by a one-way hash: no bot can work back from its own seed to any other."""
    return int.from_bytes(_hashed(parts, 16))


def _hashed(parts: Iterable[object], size: int) -> bytes:
    return blake2b("\0".join(map(str, parts)).encode(), digest_size=size).digest()


def load_seed(run_seed: int, name: str) -> int:
    return derive(run_seed, "load", name) >> 64


def match_seeds(run_seed: int, game: str, round_: int, *names: str) -> tuple[int, ...]:
    """64 bits for each of a match's players."""
    digest = _hashed((run_seed, "match", game, round_, *names), 8 * len(names))
    return struct.unpack(f">{len(names)}Q", digest)


class Dealer:
    """Makes a meeting into a fixture, by adding its deal, its bots and their seeds."""

    def __init__(self, settings: Settings, entries: Sequence[Entry]) -> None:
        self._settings = settings
        self.bots = [
            Bot(number, entry, load_seed(settings.seed, entry.name))
            for number, entry in enumerate(entries)
        ]
        self.deal = lru_cache(maxsize=LONGEST_BLOCK * len(settings.games))(self._deal)

    def fixture(self, meeting: Meeting) -> Fixture:
        match, game, round_, players = meeting
        bots = tuple([self.bots[number] for number in players])
        names = [bot.entry.name for bot in bots]
        seeds = match_seeds(self._settings.seed, self._settings.games[game], round_, *names)
        return Fixture(match, game, round_, self.deal(game, round_), bots, seeds)

    def _deal(self, game: int, round_: int) -> str:
        if chosen := self._settings.deals:
            return chosen[(round_ - 1) // 2 % len(chosen)]
        name, number = self._settings.games[game], -(-round_ // self._settings.rounds_a_deal)
        return load_game(name).random_deal(
            Random(derive(self._settings.seed, "deal", name, number))
        )
