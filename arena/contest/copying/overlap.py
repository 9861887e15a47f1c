"""Measures how much the versions of each two owners have in common."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena.contest.copying.fingerprints import Indices, Prints, among, distinct

LONG_MATCH = 40  # runs, about eight lines; two honest bots may well share less
FEW_OWNERS = 8  # this many, or a tenth of the field, may share a run before it counts for less
_FULL_WEIGHT = 64  # weights are whole numbers, so sums are exact in whatever order they are taken
_CELLS_AT_ONCE = 2**22


class Sample(NamedTuple):
    owner: int
    earlier: bool
    prints: Prints  # distinct, and at least one


class Overlap(NamedTuple):
    is_long: bool
    similarity: float
    shared: int  # runs, however many others hold them
    first: int  # the two versions' places in the list
    second: int


def best_overlaps(versions: Sequence[Sample], least: float) -> Iterator[Overlap]:
    """Of each two owners' most alike versions. The versions must be in order of owner.

    A long match comes before any short one, or an idiom in a first attempt could hide a copy.
    """
    if not versions:
        return
    index = _Index(versions)
    owners = np.array([version.owner for version in versions])
    earlier = np.array([version.earlier for version in versions])
    sizes = np.array([index.weight_of(version.prints) for version in versions])
    ends = [*(np.flatnonzero(np.diff(owners)) + 1).tolist(), len(versions)]
    spans = list(zip([0, *ends], ends, strict=False))
    for place, (start, end) in enumerate(spans[:-1]):
        weight, shared = index.shared([version.prints for version in versions[start:end]])
        # Of the smaller one, so that padding a copy hides nothing.
        similarity = weight / np.minimum.outer(sizes[start:end], sizes)
        counts = (shared > 0) & (similarity >= least)
        counts &= ~np.logical_and.outer(earlier[start:end], earlier)
        is_long = shared >= LONG_MATCH
        merit = np.where(counts, is_long + similarity, 0)
        best = np.maximum.reduceat(merit.max(axis=0), [0, *ends[:-1]])
        for other in np.flatnonzero(best).tolist():
            if other > place:
                low, high = spans[other]
                # Of equally alike versions, those that share the most.
                tied = np.where(merit[:, low:high] == best[other], shared[:, low:high], -1)
                row, column = divmod(int(tied.argmax()), high - low)
                at = row, low + column
                yield Overlap(
                    bool(is_long[at]), float(similarity[at]), int(shared[at]), start + row, at[1]
                )


class _Index:
    """For each run, the versions that hold it and what it weighs."""

    def __init__(self, versions: Sequence[Sample]) -> None:
        self.count = len(versions)
        prints = np.concatenate([version.prints for version in versions])
        order = np.argsort(prints, kind="stable")
        lengths = [len(version.prints) for version in versions]
        self.holders = np.repeat(np.arange(self.count, dtype=np.int32), lengths)[order]
        self.prints, self.firsts, self.lengths = np.unique(
            prints[order], return_index=True, return_counts=True
        )
        owners = np.array([version.owner for version in versions], np.int32)
        is_another_owner = np.diff(owners[self.holders], prepend=-1) != 0
        is_another_owner[self.firsts] = True
        self.owners = np.add.reduceat(is_another_owner, self.firsts, dtype=np.intp)
        # An idiom fades, and never vanishes, so that a copy passed round many teams still shows.
        few = max(FEW_OWNERS, len(set(owners.tolist())) // 10)
        self.weights = np.clip(_FULL_WEIGHT * few // self.owners, 1, _FULL_WEIGHT)

    def weight_of(self, prints: Prints) -> float:
        return int(self.weights[np.searchsorted(self.prints, prints)].sum()) / _FULL_WEIGHT

    def shared(self, rows: Sequence[Prints]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """The weight and the number of runs that one owner's versions share with each other's."""
        runs = np.searchsorted(self.prints, distinct(rows))
        runs = runs[self.owners[runs] > 1]
        total = np.zeros((2 * len(rows), self.count))
        step = max(1, _CELLS_AT_ONCE // self.count)
        for start in range(0, len(runs), step):
            some = runs[start : start + step]
            held = np.array([among(self.prints[some], row) for row in rows])
            both = np.concatenate((held * self.weights[some], held), dtype=np.float32)
            total += both @ self._holding(some)
        return total[: len(rows)] / _FULL_WEIGHT, total[len(rows) :]

    def _holding(self, runs: Indices) -> NDArray[np.float32]:
        """A row for each run, with 1 for each version that holds it."""
        lengths = self.lengths[runs]
        rows = np.repeat(np.arange(len(runs)), lengths)
        shifts = self.firsts[runs] - (np.cumsum(lengths) - lengths)
        table = np.zeros((len(runs), self.count), np.float32)
        table[rows, self.holders[np.arange(len(rows)) + shifts[rows]]] = 1
        return table
