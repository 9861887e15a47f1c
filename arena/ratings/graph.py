"""The bots as a graph, with an edge for each pair that has met. Both fits solve on it."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]

_ALWAYS_DENSE = 64  # bots
_TOLERANCE = 1e-9


class Graph:
    """Every array of values has a row for each data set, so that many are solved at once."""

    def __init__(self, bots: int, pairs: Ints) -> None:
        self.bots = bots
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

    def solve(self, weights: Floats, ridge: float, wanted: Floats) -> Floats:
        """Newton's step: x where (the weighted Laplacian + ridge) x = wanted, whose sum is 0."""
        diagonal = self.sums(weights, weights) + ridge
        if not self._is_dense:
            return self._conjugate_gradients(weights, ridge, diagonal, wanted)
        # Adding 1 throughout pins the mean, which the likelihood leaves free.
        matrix, each = np.ones((len(weights), self.bots, self.bots)), range(self.bots)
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
