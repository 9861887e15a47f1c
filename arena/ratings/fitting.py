"""The bots as a graph, with an edge for each pair that has met, and the one fitter of ratings."""

from collections.abc import Callable
from functools import cached_property
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
# From each pair's gap in some of the data sets, and which those are: its log-likelihood's slope,
# and its curvature downward.
Likelihood = Callable[[Floats, Ints | slice], tuple[Floats, Floats]]

_ALWAYS_DENSE = 64  # bots
_FEW_LINKS = 4
_TOLERANCE = 1e-9


def comparison_weight(seats: int) -> float:
    """What one comparison of two totals at a table is worth, in matches of two.

    A table's comparisons share each player's luck. Between equals, a seat's points against the
    others vary (seats + 1) / 3 times as much as they would in separate matches.
    """
    return 3 / (seats + 1)


class Graph:
    """Every array of values has a row for each data set, so that many are solved at once."""

    def __init__(self, bots: int, pairs: Ints) -> None:
        self.bots, self._pairs = bots, pairs
        self.first, self.second = np.ascontiguousarray(pairs.reshape(-1, 2).T)
        self._is_dense = bots <= _ALWAYS_DENSE or 20 * len(pairs) > bots * bots

    def gaps(self, values: Floats) -> Floats:
        """For each pair, its first bot's value less its second's."""
        return values[:, self.first] - values[:, self.second]

    def sums(self, to_first: Floats, to_second: Floats) -> Floats:
        """For each bot, the total of what its pairs give it."""
        sets, size = len(to_first), len(to_first) * self.bots
        offsets = self.bots * np.arange(sets)[:, None]
        total = np.bincount((offsets + self.first).ravel(), to_first.ravel(), size)
        total = total + np.bincount((offsets + self.second).ravel(), to_second.ravel(), size)
        return total.reshape(sets, self.bots).astype(float, copy=False)

    def fit(
        self, likelihood: Likelihood, prior: float, guess: Floats, last_step: float
    ) -> tuple[Floats, Floats]:
        """The most probable strengths by Newton's method, and the last curvatures that it used.

        `prior` is the precision of a normal prior about 0. With none, only gaps mean anything.
        A data set is done after a step under `last_step`, when its error is about the square.
        """
        strengths = guess.copy()
        unsettled: Ints | slice = slice(None)
        for _ in range(200):
            now = strengths[unsettled]
            pull, stiffness = likelihood(self.gaps(now), unsettled)
            if prior:
                step = self.solve(stiffness, prior, self.sums(pull, -pull) - prior * now)
            else:
                step = self._chains.solve(stiffness, self.sums(pull, -pull))
            longest = np.abs(step).max(axis=1, initial=0)
            # With no prior, it is a pair's gap that must not overshoot. A chain may well move far.
            reach = longest if prior else np.abs(self.gaps(step)).max(axis=1) / 2
            strengths[unsettled] += step / np.maximum(reach, 1)[:, None]
            if not (moving := np.count_nonzero(longest > last_step)):
                break
            if moving < len(step):
                unsettled = np.arange(len(strengths))[unsettled][longest > last_step]
        return strengths, stiffness

    @cached_property
    def _chains(self) -> "_Chains":
        return _Chains(self.bots, self._pairs)

    def solve(self, weights: Floats, ridge: float, wanted: Floats) -> Floats:
        """Newton's step: x where (the weighted Laplacian + ridge) x = wanted, whose sum is 0."""
        diagonal = self.sums(weights, weights) + ridge
        if not self._is_dense:
            return self._conjugate_gradients(weights, ridge, diagonal, wanted)
        # Adding 1 throughout pins the mean, which the likelihood leaves free.
        matrix, each = np.ones((len(weights), self.bots, self.bots)), np.arange(self.bots)
        matrix[:, self.first, self.second] = matrix[:, self.second, self.first] = 1 - weights
        matrix[:, each, each] += diagonal
        return np.linalg.solve(matrix, wanted[:, :, None])[:, :, 0].astype(float, copy=False)

    def _conjugate_gradients(
        self, weights: Floats, ridge: float, diagonal: Floats, wanted: Floats
    ) -> Floats:
        """Its time goes with the pairs, where a matrix's goes with the cube of the bots."""

        def dot(a: Floats, b: Floats) -> Floats:
            return np.maximum((a * b).sum(axis=1, keepdims=True), 1e-300)  # type: ignore[no-any-return]

        x, left = np.zeros_like(wanted), wanted - wanted.mean(axis=1, keepdims=True)
        direction = scaled = left / diagonal
        size = dot(left, scaled)
        for _ in range(2 * self.bots):
            if np.abs(scaled).max() < _TOLERANCE:
                break
            pull = weights * self.gaps(direction)
            image = self.sums(pull, -pull) + ridge * direction
            length = size / dot(direction, image)
            x, left = x + length * direction, left - length * image
            scaled = left / diagonal
            size, before = dot(left, scaled), size
            direction = scaled + size / before * direction
        centred: Floats = x - x.mean(axis=1, keepdims=True)
        return centred


class _Chains:
    """Solves a graph's Laplacian with its thinly linked bots taken out, one at a time and exactly.

    After few rounds a large field is mostly chains, which conjugate gradients are slow to cross.
    """

    def __init__(self, bots: int, pairs: Ints) -> None:
        links: list[dict[int, int]] = [{} for _ in range(bots)]  # each one's edges, by neighbour
        self._steps: list[tuple[int, list[int], list[int], list[tuple[int, int, int]]]] = []
        self._edges, left = len(pairs), set(range(bots))
        is_thin = bots > _ALWAYS_DENSE and len(pairs) <= _FEW_LINKS * bots
        for edge, (a, b) in enumerate(pairs.tolist() if is_thin else []):
            links[a][b] = links[b][a] = edge
        waiting = list(left) if is_thin else []
        while waiting and len(left) > 2:
            if (bot := waiting.pop()) not in left or len(links[bot]) > _FEW_LINKS:
                continue
            left.remove(bot)
            others, joined = list(links[bot]), []
            for (i, a), (j, b) in combinations(enumerate(others), 2):
                if b not in links[a]:
                    links[a][b] = links[b][a] = self._edges
                    self._edges += 1
                joined.append((i, j, links[a][b]))
            self._steps.append((bot, others, [links[other].pop(bot) for other in others], joined))
            waiting += others
        self._left = sorted(left)
        if self._steps:
            kept = [(a, b, edge) for a in self._left for b, edge in links[a].items() if a < b]
            self._kept = [edge for _, _, edge in kept]
            pairs = np.searchsorted(self._left, [each[:2] for each in kept])
        self._rest = Graph(len(left), pairs)

    def solve(self, weights: Floats, wanted: Floats) -> Floats:
        """As `Graph.solve`, with no ridge to speak of, so only its gaps mean anything."""
        if not self._steps:
            return self._rest.solve(weights, _TOLERANCE, wanted)
        edges, x = np.zeros((self._edges, len(weights))), wanted.T.copy()
        edges[: weights.shape[1]] = weights.T
        for bot, others, own, joined in self._steps:
            pulls = edges[own]
            total = pulls.sum(axis=0) + _TOLERANCE
            edges[own] = shares = pulls / total
            x[others] += shares * x[bot]
            x[bot] /= total
            for i, j, edge in joined:
                edges[edge] += shares[i] * pulls[j]
        x[self._left] = self._rest.solve(edges[self._kept].T, _TOLERANCE, x[self._left].T).T
        for bot, others, own, _ in reversed(self._steps):
            x[bot] += (edges[own] * x[others]).sum(axis=0)
        centred: Floats = (x - x.mean(axis=0)).T
        return centred


def links_between_parts(bots: int, pairs: Ints) -> Ints:
    """The pairs to add so that a field in separate parts, or with idle bots, is one."""
    part = np.arange(bots)  # in the end, the lowest bot of each one's part
    while True:
        before = part.copy()
        np.minimum.at(part, pairs[:, 0], part[pairs[:, 1]])
        np.minimum.at(part, pairs[:, 1], part[pairs[:, 0]])
        part = part[part]
        if (part == before).all():
            break
    hub = np.bincount(part).argmax()
    others = np.setdiff1d(part, hub)
    return np.sort(np.column_stack([others, np.full_like(others, hub)]), axis=1)
