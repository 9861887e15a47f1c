"""Gives every run of tokens a number, which is the same however its names are spelled."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from arena.contest.copying.sources import Source
from arena.contest.copying.tokens import functions

RUN = 12  # tokens: about a line and a half
MOST_TOKENS = 100_000
_MIXER = np.uint64(0x9E3779B97F4A7C15)

Prints = NDArray[np.uint64]
Indices = NDArray[np.intp]


class Code(NamedTuple):
    """An entry's tokens, numbered through all its sources, and their runs."""

    prints: Prints  # of each run
    starts: Indices  # each run's first token
    sources: Indices  # each token's source
    offsets: Indices  # each token's place in that source
    is_whole: bool

    def without(self, given: Prints) -> "Code":
        """Less the runs that lie mostly in given code, so that a small edit to it stays small."""
        is_given = among(self.prints, given)
        covered = np.zeros(len(self.offsets), bool)
        covered[self.starts[is_given, None] + np.arange(RUN)] = True
        before = np.concatenate(([0], np.cumsum(covered)))
        own = before[self.starts + RUN] - before[self.starts] <= RUN // 2
        return self._replace(prints=self.prints[own], starts=self.starts[own])


def fingerprint(sources: Sequence[Source]) -> Code:
    kinds: list[str] = []
    names: list[str] = []
    offsets: list[int] = []
    homes: list[int] = []
    starts: list[int] = []
    found = (
        (at, each) for at, (_, end, text) in enumerate(sources) for each in functions(text, end)
    )
    for home, tokens in found:
        if len(tokens) < RUN:
            continue
        starts += range(len(kinds), len(kinds) + len(tokens) - RUN + 1)
        homes += [home] * len(tokens)
        for kind, name, offset in tokens:
            kinds.append(kind)
            names.append(name)
            offsets.append(offset)
        if len(kinds) > MOST_TOKENS:
            break
    firsts = np.array(starts[:MOST_TOKENS], np.intp)
    return Code(
        _hashes(kinds, names, firsts),
        firsts,
        np.array(homes, np.intp),
        np.array(offsets, np.intp),
        is_whole=len(kinds) <= MOST_TOKENS,
    )


def distinct(many: Iterable[Prints]) -> Prints:
    """Each once, in order."""
    prints = np.sort(np.concatenate([np.empty(0, np.uint64), *many]))
    return np.concatenate((prints[:1], prints[1:][prints[1:] != prints[:-1]]))


def among(prints: Prints, ordered: Prints) -> NDArray[np.bool_]:
    """As `np.isin`, which would sort both each time."""
    return np.searchsorted(ordered, prints, "right") > np.searchsorted(ordered, prints)


def _hashes(kinds: list[str], names: list[str], starts: Indices) -> Prints:
    """A name counts as how far back in the run it was last used.

    So `a = max(a, b)` is `x = max(x, y)`, but is not `x = max(y, z)`. If all names were alike,
    strangers' code would often match.
    """
    codes = {kind: crc32(kind.encode("utf-8", "replace")) << 8 for kind in set(kinds)}
    values = np.array([codes[kind] for kind in kinds], np.uint64)
    last_use: dict[str, int] = {}
    distances = [0] * len(names)
    for at, name in enumerate(names):
        if name:
            distances[at] = at - last_use.get(name, at)
            last_use[name] = at
    back = np.array(distances, np.uint64)
    prints = np.zeros(len(starts), np.uint64)
    for step in range(RUN):
        distance = back[starts + step]
        prints = (prints + values[starts + step] + distance * (distance <= step)) * _MIXER
        prints ^= prints >> np.uint64(32)
    return prints
