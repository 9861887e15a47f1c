"""Measures rule sets side by side: exactly where the game is solved, and otherwise by sampling."""

import tempfile
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import asdict, dataclass
from math import sqrt
from random import Random
from statistics import fmean, stdev
from typing import Any, NamedTuple

from arena import library
from arena.errors import UsageError
from arena.games.interface import (
    Game,
    ListsDeals,
    State,
    carries_over,
    carry_on,
    is_solvable,
    position_key,
    traits_of,
)
from arena.games.registry import load_game
from arena.games.solver import solve
from arena.library import ResultRow
from arena.pairing.seeds import derive
from arena.sandbox.limits import Limits

CHEAP_SAMPLES = 10  # for each round asked for: random and greedy play cost little beside minimax
_Z = 1.96


class Measure(NamedTuple):
    """A figure and its 95% interval, which has no width if the figure is exact."""

    value: float
    low: float
    high: float
    exact: bool = False


class Shape(NamedTuple):
    """Totals over a stretch of random play."""

    moves: float
    choices: float
    forced: float


@dataclass(frozen=True)
class Findings:
    game: str
    moves: Measure
    choices: Measure
    forced: Measure
    opener_wins: Measure
    draws: Measure
    greedy_over_random: Measure
    minimax_over_greedy: Measure


def study(
    names: Sequence[str], rounds: int, seed: int, workers: int | None, tell: Callable[[str], None]
) -> Iterator[Findings]:
    for name in names:
        if (traits := traits_of(load_game(name))).seats > 2 or traits.hands_apart:
            raise UsageError(
                f"A study is of games for two with no chance and no secrets, and {name} is not "
                "one. 'arena run' shows how bots fare at it."
            )
    for name in names:
        tell(f"Studying {name}...")
        game, samples = load_game(name), rounds * CHEAP_SAMPLES

        def matches(first: str, second: str, count: int, game: Game = game) -> list[ResultRow]:
            with tempfile.TemporaryDirectory(prefix="arena-study-") as folder:
                bots = {"first": first, "second": second}
                usual = asdict(Limits())  # so that no arena.toml changes what is measured
                run = library.run(
                    bots, games=game, rounds=count, seed=seed, workers=workers, out=folder, **usual
                )
                return list(run.matches())

        if is_solvable(game) and isinstance(game, ListsDeals):
            starts = [game.start(deal) for deal in game.all_deals()]
            shape, balance = _exact_shape(game, starts), _best_play(starts)
        else:
            shape = _sampled_shape(game, samples, Random(derive(seed, "study", name)))
            balance = _self_play(matches("greedy", "greedy", samples))
        skill = matches("greedy", "random", samples), matches("minimax", "greedy", rounds)
        yield Findings(name, *shape, *balance, *map(_score, skill))


def _exactly(value: float) -> Measure:
    return Measure(value, value, value, exact=True)


def _exact_shape(game: Game, starts: Sequence[State]) -> tuple[Measure, Measure, Measure]:
    """Where hand 1 cannot change how hand 2 starts, hand 1 stands for both."""
    hands = 2 if carries_over(game) else 1
    last_hand: dict[Hashable, Shape] = {}

    def expected(state: Any, earlier_hand: dict[Hashable, Shape]) -> Shape:
        if state.hand_number < hands:
            state = carry_on(state)
        ways = len(state.legal_moves)
        if not ways:
            return Shape(0, 0, 0)
        key = position_key(state)
        known, key = (
            (last_hand, key) if state.hand_number == hands else (earlier_hand, (key, state.player))
        )
        if key not in known:
            moves, choices, forced = _mean(
                [expected(state.apply(move), earlier_hand) for move in state.legal_moves]
            )
            known[key] = Shape(1 + moves, ways + choices, (ways == 1) + forced)
        return known[key]

    moves, choices, forced = _mean([expected(start, {}) for start in starts])
    return _exactly(moves / hands), _exactly(choices / moves), _exactly(forced / moves)


def _mean(shapes: Sequence[Shape]) -> list[float]:
    return [sum(totals) / len(shapes) for totals in zip(*shapes, strict=True)]


def _sampled_shape(game: Game, matches: int, rng: Random) -> tuple[Measure, Measure, Measure]:
    shapes = []
    for _ in range(matches):
        state, widths = game.start(game.random_deal(rng)), []
        while legal := state.legal_moves:
            widths.append(len(legal))
            state = carry_on(state.apply(rng.choice(legal)))
        shapes.append(Shape(len(widths), sum(widths), widths.count(1)))
    moves, choices, forced = zip(*shapes, strict=True)
    return _ratio(moves, [2] * matches), _ratio(choices, moves), _ratio(forced, moves)


def _best_play(starts: Sequence[State]) -> tuple[Measure, Measure]:
    opener_wins = [max(solve(start).values()) > 0 for start in starts]
    drawn = [max(solve(start, match=True).values()) == 0 for start in starts]
    return _exactly(fmean(opener_wins)), _exactly(fmean(drawn))


def _self_play(matches: Sequence[ResultRow]) -> tuple[Measure, Measure]:
    first_hands = [match.hands[0].scores for match in matches if match.hands]
    opener_won = [opener > other for opener, other in first_hands]
    return _share(opener_won), _share([match.winner is None for match in matches])


def _score(matches: Sequence[ResultRow]) -> Measure:
    return _share([0.5 if match.winner is None else match.winner == "first" for match in matches])


def _share(outcomes: Sequence[float]) -> Measure:
    """Wilson's interval, which stays honest at 0% and 100%. With draws it is a little wide."""
    size, share = len(outcomes), fmean(outcomes)
    centre = (share + _Z**2 / (2 * size)) / (1 + _Z**2 / size)
    spread = _Z * sqrt(share * (1 - share) / size + _Z**2 / (4 * size**2)) / (1 + _Z**2 / size)
    return Measure(share, max(centre - spread, 0.0), min(centre + spread, 1.0))


def _ratio(tops: Sequence[float], bottoms: Sequence[float]) -> Measure:
    """A ratio of sums over matches. The matches are independent; the turns within one are not."""
    mean_bottom = fmean(bottoms) or 1
    value = fmean(tops) / mean_bottom
    residuals = [top - value * bottom for top, bottom in zip(tops, bottoms, strict=True)]
    spread = _Z * stdev(residuals) / sqrt(len(tops)) / mean_bottom
    return Measure(value, max(value - spread, 0.0), value + spread)
