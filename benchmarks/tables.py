"""Do the intervals hold at a larger table and by score, and what does equal luck save?"""

import random
from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

import numpy as np

import arena
from arena.entries.entry import Entry
from arena.games.views import as_given
from arena.pairing.choice import pairing_for
from arena.report.analysis.pairs import Page
from arena.report.analysis.ranking import rate_game, rate_skills
from arena.report.analysis.tally import GameTally
from arena.store.rows import outline_for
from arena.store.settings import Lineup, Settings
from benchmarks.bench import Figure

CASES = (  # seats, bots, the best one's Elo, rounds and runs
    (4, 6, 70, 20, 300),
    (4, 6, 70, 100, 300),
    (4, 3, 70, 100, 600),
    (4, 12, 400, 120, 100),
    (2, 6, 70, 100, 300),
)
_ELO = 400 / np.log(10)
_DEALS = 2000


def intervals() -> Iterator[Figure]:
    for case in CASES:
        yield from coverage(*case)


def coverage(seats: int, bots: int, best: int, rounds: int, runs: int) -> Iterator[Figure]:
    """Made-up totals go through the real pairing and the real report."""
    rng, names = np.random.default_rng(1), [f"bot{number}" for number in range(bots)]
    settings, lineup = (
        Settings(["made-up"], rounds, 1, seats=seats),
        Lineup([[*range(bots)]], [], {}),
    )
    pairing = pairing_for(settings, lineup, names)
    meetings = [each for round_ in iter(pairing.next_round, []) for each in round_]
    database: Any = SimpleNamespace(
        settings=settings,
        lineup=lineup,
        entries=[Entry(name, name, "") for name in names],
        count=lambda: len(meetings),
    )
    table, (one, other) = np.zeros(len(meetings), outline_for(seats)), np.triu_indices(seats, 1)
    table["round"] = [each.round for each in meetings]
    deals, players = table["round"][:, None] - 1, np.array([each.players for each in meetings])
    held = np.zeros(2)
    for seed in range(runs):
        elo = rng.permutation(np.linspace(-best, best, bots))
        # A bot's true score is against all others evenly, though drawn tables are not quite even.
        expected = elo[players] - elo[players].mean(axis=1, keepdims=True)
        score = np.bincount(players.ravel(), expected.ravel()) / np.bincount(players.ravel())
        if bots >= seats:
            score = elo * bots / (bots - 1) * (seats - 1) / seats
        # With Gumbel's luck, Elo is exactly right. Half of the time, it is the deal's luck.
        shared = rng.gumbel(size=(rounds, bots))[deals, players]
        luck = np.where(rng.random((len(players), 1)) < 0.5, shared, rng.gumbel(size=players.shape))
        totals = elo[players] + _ELO * luck
        centre = totals.mean(axis=1, keepdims=True)
        table["totals"] = totals - centre + rng.normal(0, 50, rounds)[deals]
        table["outcomes"] = totals[:, one] < totals[:, other]
        tally = GameTally(database, 0, rounds, False)
        tally.add(Page(np.arange(len(table)) + 1, players, table, [], []), database)
        rated = rate_game(database, tally, rate_skills(database, [tally])[0], seed)
        low, high = rated.strengths.intervals()
        held[0] += np.mean((low <= elo) & (elo <= high))
        held[1] += np.mean(abs(rated.scores.means - score) <= rated.scores.margins)
    for name, share in zip(("Elo", "score"), held / runs, strict=True):
        setting = f"{seats} seats, {bots} bots, {rounds} rounds: true {name} held"
        yield Figure(setting, f"{share:.1%}", "93–97%", 0.93 <= share <= 0.97)


def equal_luck() -> Iterator[Figure]:
    """With fresh luck the hands would be independent, so their variances would simply add."""
    random.seed(1)
    bots: dict[str, Any] = {name: arena.load_bot(name) for name in ("hold-at-20", "bidder")}
    bots["hold at 21"] = lambda state: "hold" if state.pot >= 21 else "roll"
    bots["hold at 25"] = lambda state: "hold" if state.pot >= 25 else "roll"
    bots["random"] = lambda state: random.choice(state.legal_moves)
    for name, field in (
        ("pig", ["hold-at-20", "hold at 21"]),
        ("pig", ["hold-at-20", "hold at 25"]),
        ("liars-dice", ["bidder", "random"]),
        ("liars-dice", ["bidder"] * 2),
        ("liars-dice(players=4)", ["bidder"] * 4),
    ):
        game, players = arena.load_game(name), [bots[each] for each in field]
        hands = np.array([_first_players_scores(game, players) for _ in range(_DEALS)])
        ratio = hands.var(axis=0).sum() / hands.sum(axis=1).var()
        yield Figure(f"{name}, {', '.join(field)}: the variance falls", f"{ratio:.1f} times")


def _first_players_scores(game: Any, players: list[Any]) -> list[float]:
    turn, scores = game.start(game.random_deal(random)), list[float]()
    for _ in players:
        turn = turn.second_hand() if scores else turn
        while not turn.is_over:
            move = turn.forced_move() if turn.is_forced else players[turn.player](as_given(turn))
            turn = turn.apply(move)
        scores.append(turn.scores[0])
    return scores
