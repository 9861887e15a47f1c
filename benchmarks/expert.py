"""The house bot `expert`: where its weights come from, and how strong it is."""

import random
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

import arena
from arena.store.database import Database
from benchmarks.bench import Figure, at_least, at_most
from benchmarks.games import write_tutorial_bot
from bots._house import expert

_FITS, _HANDS, _BUDGET = 2, 1500, 200
_HORIZON = range(7, 18)  # the cards that are left where its searches end
_RIVALS = {"minimax": (20, 0.9), "mcts": (20, 0.9), "third.py": (20, 0.65)}  # matches, target


def _features(state: arena.CombinationState) -> list[int]:
    """In the order of `expert.Weights`, from the mover's side."""
    found, colours = [0] * 6 + [1], state.colours

    def count(place: int, card: arena.Card, value: int) -> None:
        sign = 1 if card.colour == colours[state.player] else -1
        found[place] += sign
        found[place + 1] += sign * value

    for pile in state.piles:
        at_stake = pile if state.game.captures_piles else pile[-1:]
        count(0, pile[-1], sum(card.value for card in at_stake))
    for colour, hand in zip(colours, state.hands, strict=True):
        for card in hand:
            count(2 if card.colour == colour else 4, card, card.value)
    return found


def _fit(name: str) -> expert.Weights:
    """By least squares, from what the mover went on to gain in hands against itself."""
    game: Any = arena.load_game(name)
    rows, gains = [], []
    for _ in range(_HANDS):
        line = [game.start(game.random_deal(random))]
        while not line[-1].is_over:
            line.append(line[-1].apply(expert.choose(line[-1], _BUDGET)))
        for state in line[:-1]:
            if sum(map(len, state.hands)) in _HORIZON:
                gained = np.subtract(line[-1].scores, state.scores)
                rows.append(_features(state))
                gains.append(gained[state.player] - gained[1 - state.player])
    w = np.linalg.lstsq(np.array(rows), np.array(gains), rcond=None)[0].round(2).tolist()
    return expert.Weights((w[0], w[1]), (w[2], w[3]), (w[4], w[5]), w[6])


def _fit_afresh(name: str) -> expert.Weights:
    """It starts from the tutorial's guess, and then plays with what it has fitted."""
    random.seed(1)
    expert.WEIGHTS[name] = expert.Weights((0, -0.25), (0, 0), (0, 0), 0)
    for _ in range(_FITS):
        expert.guess_for.cache_clear()
        expert.WEIGHTS[name] = _fit(name)
    return expert.WEIGHTS[name]


def weights() -> Iterator[Figure]:
    with ProcessPoolExecutor() as pool:
        yield from map(Figure, expert.GAMES, map(str, pool.map(_fit_afresh, expert.GAMES)))


def strength() -> Iterator[Figure]:
    write_tutorial_bot()
    slowest = 0.0
    for game in expert.GAMES:
        for rival, (matches, target) in _RIVALS.items():
            out = Path(f"{game}-{rival}")
            run = arena.run(["expert", rival], games=game, rounds=matches, seed=1, out=out)
            [row] = [row for row in run.ranking() if row.bot == "expert"]
            forfeits = sum(each.forfeits for each in run.ranking())
            label = f"{game}, against {rival}: {row.wins}-{row.draws}-{row.losses}"
            yield at_least(f"{label}, {forfeits} forfeits", row.share, target, "{:.0%}")
            slowest = max(slowest, _slowest_move(out))
    yield at_most("its slowest move", slowest, 0.7, "{:.2f} s")


def _slowest_move(folder: Path) -> float:
    with Database(folder) as database:
        number = database.names.index("expert")
        timings = [each.timings[each.players.index(number)] for each in database.records()]
    return max(timing.worst for timing in timings if timing) / 1e6
