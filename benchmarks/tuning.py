"""Does `arena tune` find a planted optimum, and keep quiet when there is none?"""

import json
import subprocess
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from random import Random
from statistics import fmean, median, quantiles
from typing import NamedTuple

from arena.botside.params import Value
from arena.ratings.sequential import STRONGER, UNDECIDED, SequentialTest, expected_score
from arena.runs.tuning.plan import HYPOTHESES
from arena.runs.tuning.spsa import PROBE_MATCHES, Range, Spsa
from arena.text import count
from benchmarks.bench import ARENA, Figure, at_most

Strength = Callable[[Mapping[str, Value]], float]  # in Elo; the optimum's is 0
_TUNES, _TUNES_WITH_NO_GAIN, _REAL_TUNES = 200, 1000, 10
_DRAWS, _DUEL_MATCHES, _DISTANCE = 0.2, 10_000, 0.4
_PLANTED = """
import random
import arena

AIM = arena.param("aim", 0.2, low=0, high=1)

def play(state):
    if random.random() < abs(AIM - 0.7):
        return random.choice(state.legal_moves)
    values = arena.solve(state)
    return max(values, key=values.get)
"""


class Tune(NamedTuple):
    elo: float  # of the values found, in truth
    verdict: str
    duel_matches: int


def tuning() -> Iterator[Figure]:
    for size, loss, matches in (
        (1, 100, 2000),
        (5, 100, 2000),
        (5, 300, 2000),
        (5, 100, 10_000),
        (20, 300, 2000),
    ):
        tunes = [_tune(*_hill(size, loss, seed), matches, seed) for seed in range(_TUNES)]
        yield _gains(f"{count(size, 'hill')}, {loss} Elo to gain, {matches:,} matches", tunes, loss)
    tunes = [_tune(*_mixed(), 2000, seed) for seed in range(_TUNES)]
    yield _gains("5 hills of mixed kinds, 150 Elo to gain", tunes, 150)
    tunes = [_tune([Range("x", 0.1, 0, 1)], _peak, 2000, seed) for seed in range(_TUNES)]
    yield _gains("1 peak in a plain, 100 Elo to gain", tunes, 100)
    yield from _no_gain()
    yield from _real_bot()


def _hill(size: int, loss: float, seed: int) -> tuple[list[Range], Strength]:
    """A parabola in each parameter, whose default is 40% of the range from the optimum."""
    rng = Random(f"hill {seed}")
    best = {f"p{number}": rng.uniform(0.15, 0.85) for number in range(size)}
    ranges = [
        Range(name, at - _DISTANCE if at > 0.5 else at + _DISTANCE, 0, 1)
        for name, at in best.items()
    ]
    return ranges, _falling_from(best, ranges, loss)


def _mixed() -> tuple[list[Range], Strength]:
    ranges = [
        Range("rate", 0.2, 0, 1),
        Range("weight", 5.0, -10, 10),
        Range("depth", 1, 1, 4),
        Range("width", 70, 0, 100),
        Range("bold", False, 0, 1),
    ]
    best = {"rate": 0.6, "weight": -3, "depth": 3, "width": 30, "bold": 1}
    return ranges, _falling_from(best, ranges, 150)


def _peak(values: Mapping[str, Value]) -> float:
    """Only values within 0.2 of the optimum make any difference."""
    return -100 * min(abs(float(values["x"]) - 0.8) / 0.2, 1)


def _falling_from(best: Mapping[str, float], ranges: list[Range], loss: float) -> Strength:
    """Each parameter's default costs an equal share of `loss`."""
    return lambda values: (
        -loss
        * fmean(
            ((float(values[name]) - best[name]) / (default - best[name])) ** 2
            for name, default, _, _ in ranges
        )
    )


def _tune(ranges: list[Range], strength: Strength, matches: int, seed: int) -> Tune:
    """The real search and the real test, with matches drawn by lot from the true strengths."""
    rng, search = Random(seed), Spsa(ranges, matches // PROBE_MATCHES, seed)
    while search.done < search.probes:
        probe = search.probe(search.done + 1)
        odds = _odds(strength(probe.plus) - strength(probe.minus))
        search.add(sum(rng.choices((-1, 0, 1), odds, k=PROBE_MATCHES)))
    found, duel = strength(search.best()), SequentialTest(HYPOTHESES)
    odds = _odds(found - strength({each.name: each.default for each in ranges}))
    while duel.verdict == UNDECIDED and duel.matches < _DUEL_MATCHES:
        duel.add(rng.choices(range(3), odds)[0])
    return Tune(found, duel.verdict, duel.matches)


def _odds(elo: float) -> list[float]:
    """Of a loss, a draw and a win. Draws grow rarer as the gap widens."""
    score = expected_score(elo)
    draws = 4 * _DRAWS * score * (1 - score)
    return [1 - score - draws / 2, draws, score - draws / 2]


def _gains(setting: str, tunes: list[Tune], loss: float) -> Figure:
    gains = [loss + tune.elo for tune in tunes]
    claimed = fmean(tune.verdict == STRONGER for tune in tunes)
    return Figure(
        setting,
        f"gained {median(gains):.0f} Elo, and nine in ten over {quantiles(gains, n=10)[0]:.0f}; "
        f"{claimed:.0%} said so, after a duel of {median(t.duel_matches for t in tunes):.0f}",
    )


def _no_gain() -> Iterator[Figure]:
    ranges = [Range(f"p{number}", 0.5, 0, 1) for number in range(5)]
    cases: dict[str, Strength] = {
        "5 parameters that change nothing": lambda values: 0.0,
        "5 defaults that are already the best": lambda values: (
            -100 * fmean(((float(value) - 0.5) / _DISTANCE) ** 2 for value in values.values())
        ),
    }
    for number, (setting, strength) in enumerate(cases.items(), 1):
        seeds = range(number * _TUNES_WITH_NO_GAIN, (number + 1) * _TUNES_WITH_NO_GAIN)
        tunes = [_tune(ranges, strength, 2000, seed) for seed in seeds]
        verdicts = Counter(tune.verdict for tune in tunes)
        yield Figure(
            f"{setting}: a gain is claimed",
            f"{verdicts[STRONGER]} of {len(tunes):,} tunes; {verdicts[UNDECIDED]} undecided; "
            f"a duel of {median(tune.duel_matches for tune in tunes):.0f}",
            "≤ 0.1% ± 0.2%",
            verdicts[STRONGER] <= 0.003 * len(tunes),
        )


def _real_bot() -> Iterator[Figure]:
    Path("planted.py").write_text(_PLANTED)
    results = []
    for seed in range(1, _REAL_TUNES + 1):
        command = [ARENA, "tune", "planted.py", "--format", "json", "--seed", str(seed)]
        results.append(json.loads(subprocess.run(command, capture_output=True, check=True).stdout))
    errors = [abs(result["params"]["aim"] - 0.7) for result in results]
    setting = "a real bot that is best at 0.7, from 0.2"
    yield Figure(f"{setting}: the median miss", f"{median(errors):.3f}")
    yield at_most(f"{setting}: the worst of {_REAL_TUNES}", max(errors), 0.1, "{:.3f}")
    gains = sum(result["verdict"] == "gain" for result in results)
    yield Figure(f"{setting}: a gain is claimed", f"{gains} of {_REAL_TUNES} tunes")
