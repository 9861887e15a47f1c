"""How much a match's margin adds to its result, on real matches of two nearly equal bots."""

from collections.abc import Iterator
from pathlib import Path
from random import Random
from statistics import fmean
from typing import Any

import numpy as np

import arena
from arena.ratings.fitting import Floats
from arena.ratings.sequential import (
    NORMALISED_ELO,
    NOT_STRONGER,
    STRONGER,
    UNDECIDED,
    Hypotheses,
    SequentialTest,
)
from arena.runs.tuning.spsa import PROBE_MATCHES
from benchmarks.bench import Figure

_MATCHES, _DUELS = 20_000, 1000
_CARELESS = """
import random
import arena

SLIPS = arena.param("slips", 0.0)
greedy = arena.load_bot("greedy")

def play(state):
    return random.choice(state.legal_moves) if random.random() < SLIPS else greedy(state)
"""


def margins() -> Iterator[Figure]:
    Path("careless.py").write_text(_CARELESS)
    for game, slips in (("combination", 0.05), ("playoff", 0.3)):
        run = arena.run(
            {"new": "careless.py", "old": "careless.py"},
            games=game,
            rounds=_MATCHES,
            seed=1,
            params={"old": {"slips": slips}},
        )
        leads = np.array([_lead(match) for match in run.matches()], float)
        by_wins, by_score = _normalised(np.sign(leads)), _normalised(leads)
        yield Figure(
            f"{game}: the lead in normalised Elo, by wins and by score",
            f"{by_wins:.0f} and {by_score:.0f}, so a margin is worth "
            f"{(by_score / by_wins) ** 2:.2f} results",
        )
        probes = Random(1).choices(leads.tolist(), k=PROBE_MATCHES * 200_000)
        eights = np.reshape(probes, (-1, PROBE_MATCHES))
        scaled = eights.sum(axis=1) / np.sqrt(np.maximum((eights**2).mean(axis=1), 1e-9))
        worth = (_normalised(scaled) / _normalised(np.sign(eights).sum(axis=1))) ** 2
        yield Figure(f"{game}: a tune's probe by its margins is worth", f"{worth:.2f} by its wins")
        if game == "combination":
            yield from _duels(leads)


def _lead(row: dict[str, Any]) -> float:
    seat = row["players"].index("new")
    return float(sum(hand["scores"][seat] - hand["scores"][1 - seat] for hand in row["hands"]))


def _normalised(leads: Floats) -> float:
    return float(leads.mean() / leads.std() * NORMALISED_ELO)


def _duels(leads: Floats) -> Iterator[Figure]:
    """Each draws its matches by lot from the real ones."""
    usual = Hypotheses()
    for name, by_score in (("wins", False), ("score", True)):
        tests = _simulate(leads, usual, by_score)
        yield Figure(f"the real pair, by {name}", _outcome(tests, STRONGER))
    # With the claims set at this pair's true lead, both tests answer the same question.
    share = float(np.mean(np.sign(leads)) + 1) / 2
    for name, by_score, lead in (
        ("wins", False, 400 * float(np.log10(share / (1 - share)))),
        ("score", True, _normalised(leads)),
    ):
        tests = _simulate(leads, Hypotheses(0, lead), by_score)
        yield Figure(
            f"by {name}, with --elo1 at its lead of {lead:.0f}", _outcome(tests, NOT_STRONGER)
        )
    tests = _simulate(np.concatenate([leads, -leads]), usual, True)
    yield Figure("by score, between equals", _outcome(tests, STRONGER))
    shifted = leads - leads.mean() + leads.std() * usual.elo1 / NORMALISED_ELO
    tests = _simulate(shifted, usual, True)
    yield Figure(f"by score, with a lead of {usual.elo1:g}", _outcome(tests, NOT_STRONGER))


def _simulate(leads: Floats, claims: Hypotheses, by_score: bool) -> list[SequentialTest]:
    rng, pool = Random(1), leads.tolist()
    tests = [SequentialTest(claims, by_score=by_score) for _ in range(_DUELS)]
    for test in tests:
        while test.verdict == UNDECIDED:
            lead = rng.choice(pool)
            test.add(1 + (lead > 0) - (lead < 0), lead)
    return tests


def _outcome(tests: list[SequentialTest], verdict: str) -> str:
    share = fmean(test.verdict == verdict for test in tests)
    return f"{share:.1%} {verdict}, after {fmean(test.matches for test in tests):.0f} matches"
