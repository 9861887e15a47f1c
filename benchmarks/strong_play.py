"""Sackson's questions about COMBINATION, put to `expert` with several budgets."""

import random
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import pairwise
from math import hypot, log10, sqrt
from statistics import fmean, stdev
from typing import Any, NamedTuple

import arena
from benchmarks.bench import Figure
from bots._house import expert

_BUDGETS = (125, 500, 2000, 8000)
_DEALS_A_STEP, _DEALS_FOR_EQUALS = 400, 200


class Hand(NamedTuple):
    lead: int  # the opener's
    moves: int
    lost_turns: int  # missed, passed or spent on turning a card over


def _match(name: str, budgets: tuple[int, int], number: int) -> list[Hand]:
    """Both hands of one deal. Players 0 and 1 have these budgets."""
    game: Any = arena.load_game(name)
    random.seed(f"{name} {budgets} {number}")
    state, hands = game.start(game.random_deal(random)), []
    for opener in (0, 1):
        lost, expected = 0, opener
        while not state.is_over:
            move = expert.choose(state, budgets[state.player])
            lost += state.player != expected or move.card is None
            state, expected = state.apply(move), 1 - state.player
        hands.append(
            Hand(state.scores[opener] - state.scores[1 - opener], len(state.history), lost)
        )
        state = state if opener else state.second_hand()
    return hands


def _mean(values: Sequence[float]) -> tuple[float, float]:
    """With half its 95% interval. Each value is of one deal, so they are independent."""
    return fmean(values), 1.96 * stdev(values) / sqrt(len(values))


def _shown(values: Sequence[float], style: str) -> str:
    return " ± ".join(map(style.format, _mean(values)))


def _points(lead: int) -> float:
    return (lead > 0) + (lead == 0) / 2


def _elo(points: Sequence[float]) -> tuple[float, float]:
    share, spread = _mean(points)
    return 400 * log10(share / (1 - share)), 173.7 * spread / share / (1 - share)


def strong_play() -> Iterator[Figure]:
    with ProcessPoolExecutor() as pool:

        def matches(name: str, budgets: tuple[int, int], count: int) -> list[list[Hand]]:
            return list(pool.map(partial(_match, name, budgets), range(count), chunksize=5))

        for name in expert.GAMES:
            steps = []
            for weaker, stronger in pairwise(_BUDGETS):
                played = matches(name, (stronger, weaker), _DEALS_A_STEP)
                steps.append(_elo([_points(first.lead - second.lead) for first, second in played]))
                label = f"{name}: {stronger:,} against {weaker:,}"
                yield Figure(label, "{:.0f} ± {:.0f} Elo".format(*steps[-1]))
            gains, spreads = zip(*steps, strict=True)
            yield Figure(f"{name}: all steps", f"{sum(gains):.0f} ± {hypot(*spreads):.0f} Elo")

            played = matches(name, (_BUDGETS[-1], _BUDGETS[-1]), _DEALS_FOR_EQUALS)
            for label, style, measure in (
                ("the opener's share of hands", "{:.1%}", lambda hand: _points(hand.lead)),
                ("the opener's lead", "{:.1f}", lambda hand: hand.lead),
                ("drawn hands", "{:.1%}", lambda hand: hand.lead == 0),
                ("moves a hand", "{:.1f}", lambda hand: hand.moves),
                ("lost turns a hand", "{:.2f}", lambda hand: hand.lost_turns),
            ):
                by_deal = [fmean(map(measure, hands)) for hands in played]
                yield Figure(f"{name}, between equals: {label}", _shown(by_deal, style))
            drawn = [float(first.lead == second.lead) for first, second in played]
            yield Figure(f"{name}, between equals: drawn matches", _shown(drawn, "{:.1%}"))
