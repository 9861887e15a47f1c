"""Simulated fields with known strengths: how soon does each pairing find the order?"""

from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from random import Random
from statistics import fmean

import numpy as np

from arena.pairing.choice import pairing_for
from arena.ratings import elo, skill
from arena.ratings.fitting import Floats, links_between_parts
from arena.ratings.sequential import expected_score
from arena.referee.record import Hand, Record
from arena.store.settings import ADAPTIVE, ROUND_ROBIN, SWISS, Lineup, Settings
from benchmarks.bench import Figure, at_most

_BOTS, _ROUND_ROBINS, _FIELDS = 40, 8, 100
_SAME_MATCHES = _ROUND_ROBINS * (_BOTS - 1)  # rounds in which each bot plays once
_DRAWS = 0.2  # between equals
_HANDS = [Hand("", (1, 0))], [Hand("", (0, 0))], [Hand("", (0, 1))]


class Simulation:
    """The real pairing and the real fits, with each result drawn from the two bots' true Elo."""

    def __init__(self, pairing: str, rounds: int, spread: float, seed: int) -> None:
        rng, self._seed = Random(seed), seed
        truth = [rng.gauss(0, spread) for _ in range(_BOTS)]
        self.truth = np.array(truth) - fmean(truth)
        settings = Settings(["playoff"], rounds, seed, pairing=pairing)
        schedule = pairing_for(settings, Lineup([list(range(_BOTS))], [], {}), [""] * _BOTS)
        counts = np.zeros((rounds, _BOTS, _BOTS, 3))  # the lower bot's wins, draws and losses
        while meetings := schedule.next_round():
            records = []
            for match, game, round_, (a, b) in meetings:
                score, luck = expected_score(truth[a] - truth[b]), rng.random()
                half_drawn = _DRAWS * 2 * score * (1 - score)
                result = (luck > score - half_drawn) + (luck > score + half_drawn)
                counts[round_ - 1, min(a, b), max(a, b), result if a < b else 2 - result] += 1
                records.append(Record(match, game, round_, "", (a, b), _HANDS[result], {}))
            schedule.accept(records)
        met = np.argwhere(counts.any(axis=(0, 3)))
        self._pairs = np.concatenate([met, links_between_parts(_BOTS, met)])
        self._counts: Floats = counts[:, self._pairs[:, 0], self._pairs[:, 1]]

    def error_in_rank(self) -> float:
        records = self._counts.sum(axis=0)
        means, _ = skill.fit(_BOTS, self._pairs, records, skill.draw_probability(records))
        return float(np.abs(means.argsort().argsort() - self.truth.argsort().argsort()).mean())

    def share_held(self) -> float:
        wins, draws, losses = self._counts.transpose(2, 0, 1)
        won, lost = wins + draws / 2, losses + draws / 2
        strengths = elo.estimate(_BOTS, self._pairs, won, lost, self._seed, paired_by_results=True)
        low, high = strengths.intervals()
        return float(np.mean((low <= self.truth) & (self.truth <= high)))


def _error(pairing: str, rounds: int, spread: float) -> float:
    return fmean(
        Simulation(pairing, rounds, spread, seed).error_in_rank() for seed in range(_FIELDS)
    )


def settling() -> Iterator[Figure]:
    for spread in (100, 300, 600):
        whole = _error(ROUND_ROBIN, _ROUND_ROBINS, spread)
        yield Figure(f"spread {spread}: round robin, {_SAME_MATCHES} matches a bot", f"{whole:.2f}")
        for pairing, share in ((ADAPTIVE, 1), (ADAPTIVE, 0.5), (SWISS, 1)):
            error = _error(pairing, rounds := int(share * _SAME_MATCHES), spread)
            label = f"spread {spread}: {pairing}, {rounds} matches a bot"
            if pairing == ADAPTIVE and (share == 1 or spread == 600):
                yield at_most(label, error, whole * (1.1 if share == 1 else 1), "{:.2f}")
            else:
                yield Figure(label, f"{error:.2f}")


def _held(pairing: str, rounds: int, spread: float, seed: int) -> float:
    return Simulation(pairing, rounds, spread, seed).share_held()


def coverage() -> Iterator[Figure]:
    """The seeds below `_FIELDS` are left out, since the widening was chosen on those."""
    sizes = (600, 40), (600, 156), (300, 156), (200, 40), (100, 156)
    cases = [*((ADAPTIVE, *size) for size in sizes), (SWISS, 200, 10)]
    with ProcessPoolExecutor() as pool:
        for pairing, spread, rounds in cases:
            seeds = range(_FIELDS, 3 * _FIELDS)
            held = fmean(pool.map(partial(_held, pairing, rounds, spread), seeds))
            label = f"{pairing}, spread {spread}, {rounds} rounds: truth held"
            yield Figure(label, f"{held:.1%}", "93–97%", 0.93 <= held <= 0.97)
