"""Which teams' source is alike, and where. A high figure is a reason to look, and no proof."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena.contest.copying.fingerprints import (
    RUN,
    Code,
    Indices,
    Prints,
    Source,
    among,
    distinct,
    fingerprint,
    given_prints,
    read_entry,
)
from arena.text import count, printable

LONG_MATCH = 40  # runs, about eight lines; two honest bots may well share less
FEW_OWNERS = 8  # this many, or a tenth of the field, may share a run before it counts for less
_FULL_WEIGHT = 64  # weights are whole numbers, so sums are exact in whatever order they are taken
_CELLS_AT_ONCE = 2**22
MOST_PASSAGES = 50
_CONTEXT = 2  # lines on each side of a passage
MOST_LINES = 80
LONGEST_LINE = 200
_GAP = 3 * RUN  # one edited line does not end a passage
_MOST_PLACES = 8  # at which one run is tried, since a generated file may repeat it without end
LEAST_OWN = 12  # runs, about three lines; with less there is nothing to compare
_Reader = Callable[["Work"], tuple[list[Source], Code]]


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


@dataclass(frozen=True)
class Excerpt:
    """Lines count from 1. The text is printable, and is cut short if the passage is very long."""

    file: str
    first_line: int
    last_line: int
    text: str
    before: str  # a little of what is around it
    after: str


@dataclass
class Stretch:
    """The first tokens of its first and last runs, here and in the other entry."""

    first: int
    last: int
    other_first: int
    other_last: int
    runs: int


def matching_stretches(one: Code, other: Code) -> list[Stretch]:
    """The longest first."""
    joined: list[Stretch] = []
    for stretch in _exact_stretches(one, other):
        before = joined[-1] if joined else None
        if (
            before
            and stretch.first - before.last <= _GAP
            and 0 < stretch.other_first - before.other_last <= _GAP
            and one.sources[before.last] == one.sources[stretch.first]
            and other.sources[before.other_last] == other.sources[stretch.other_first]
        ):
            before.last, before.other_last = stretch.last, stretch.other_last
            before.runs += stretch.runs
        else:
            joined.append(stretch)
    joined.sort(key=lambda stretch: -stretch.runs)
    # Stray idioms are shown only where there is nothing better.
    return [each for each in joined if each.runs >= RUN // 2][:MOST_PASSAGES] or joined[:3]


def excerpt(sources: Sequence[Source], code: Code, first_run: int, last_run: int) -> Excerpt:
    place, _, text = sources[code.sources[first_run]]
    start, end = int(code.offsets[first_run]), int(code.offsets[last_run + RUN - 1])
    first_line = text.count("\n", 0, start) + 1
    last_line = first_line + text.count("\n", start, end)
    whole = text[text.rfind("\n", 0, start) + 1 :].split("\n", MOST_LINES)
    lines = whole[: min(last_line - first_line + 1, MOST_LINES)]
    if last_line - first_line >= MOST_LINES:
        lines.append("...")
    before = text[:start].rsplit("\n", _CONTEXT + 1)[-_CONTEXT - 1 : -1]
    after = text[end:].split("\n", _CONTEXT + 1)[1 : _CONTEXT + 1]
    return Excerpt(printable(place), first_line, last_line, *map(_shown, (lines, before, after)))


def _shown(lines: list[str]) -> str:
    cut = [line if len(line) <= LONGEST_LINE else line[:LONGEST_LINE] + "..." for line in lines]
    return printable("\n".join(cut), "\n\t")


def _exact_stretches(one: Code, other: Code) -> list[Stretch]:
    here, there = _runs_shared(one, other), _runs_shared(other, one)
    places: dict[int, list[int]] = {}
    for start, run in there.items():
        places.setdefault(run, []).append(start)

    def length(start: int, other_start: int) -> int:
        runs = 1
        while start + runs in here and here[start + runs] == there.get(other_start + runs):
            runs += 1
        return runs

    stretches: list[Stretch] = []
    for start, run in here.items():
        if stretches and start <= stretches[-1].last:
            continue
        free = [place for place in places[run][:_MOST_PLACES] if place in there]
        if free:
            place = max(free, key=lambda place: length(start, place))
            runs = length(start, place)
            stretches.append(Stretch(start, start + runs - 1, place, place + runs - 1, runs))
            for taken in range(place, place + runs):  # no passage is shown twice
                del there[taken]
    return stretches


def _runs_shared(code: Code, other: Code) -> dict[int, int]:
    """By their first tokens, in order."""
    shared = np.flatnonzero(among(code.prints, distinct([other.prints])))
    return dict(zip(code.starts[shared].tolist(), code.prints[shared].tolist(), strict=True))


@dataclass(frozen=True)
class Work:
    """One version of one team's entry: a file, or a folder of files."""

    owner: str
    label: str
    path: Path
    earlier: bool = False  # from an earlier year; two of those are never compared


@dataclass(frozen=True)
class Pair:
    """`similarity` is the share of the smaller work's own code that the other has too."""

    teams: tuple[str, str]
    labels: tuple[str, str]
    similarity: float
    passages: list[tuple[Excerpt, Excerpt]]


def similar_pairs(
    works: Sequence[Work],
    handouts: Sequence[Path],
    *,
    least: float = 0.3,
    most: int = 200,
    warn: Callable[[str], None] = lambda message: None,
    progress: Callable[[int, int, str], None] = lambda done, total, note: None,
) -> list[Pair]:
    """One for each two owners, from their most alike versions.

    The most alike come first, but short matches after all long ones. Past the first `most`, a pair
    is kept only if it names a new owner. Raises ArenaError if a path cannot be read.
    """
    given = given_prints(handouts)
    too_large: set[str] = set()

    @lru_cache(maxsize=32)
    def read(work: Work) -> tuple[list[Source], Code]:
        sources, is_whole = read_entry(work.path)
        code = fingerprint(sources)
        if not (is_whole and code.is_whole):
            too_large.add(work.owner)
        return sources, code.without(given)

    numbers = {owner: at for at, owner in enumerate(sorted({work.owner for work in works}))}
    compared, versions = [], []
    for done, work in enumerate(sorted(works, key=lambda work: (work.owner, work.earlier))):
        progress(done, len(works), "versions read")
        if len(prints := distinct([read(work)[1].prints])) >= LEAST_OWN:
            compared.append(work)
            versions.append(Sample(numbers[work.owner], work.earlier, prints))
    if too_small := sorted(numbers.keys() - {work.owner for work in compared}):
        warn(
            "Not compared, for too little code of their own in a language that Arena reads: "
            f"{', '.join(too_small)}."
        )
    if too_large:
        warn(f"Compared only in part, for too much code: {', '.join(sorted(too_large))}.")

    overlaps = sorted(
        best_overlaps(versions, least),
        key=lambda each: (not each.is_long, -each.similarity, -each.shared),
    )
    kept = _naming_everyone(overlaps, versions, most)
    if len(kept) < len(overlaps):
        warn(
            f"{len(overlaps):,} pairs are alike, so after the first {most:,} a pair is listed only "
            "if it names another team. If you gave out their code, add it to the handouts."
        )
    if short := sum(not each.is_long for each in kept):
        warn(
            f"The list ends with {count(short, 'pair')} with only a few lines in common, "
            "which honest teams may well have."
        )
    return [
        _pair(compared[each.first], compared[each.second], each.similarity, read) for each in kept
    ]


def _naming_everyone(overlaps: list[Overlap], versions: list[Sample], most: int) -> list[Overlap]:
    """Thirty copies of one bot make 435 pairs, which must not crowd out two copies of another."""
    kept: list[Overlap] = []
    named: set[int] = set()
    for each in overlaps:
        owners = {versions[each.first].owner, versions[each.second].owner}
        if len(kept) < most or not owners <= named:
            kept.append(each)
            named |= owners
    return kept


def _pair(one: Work, other: Work, similarity: float, read: _Reader) -> Pair:
    if one.earlier:  # this year's team is the one to ask, so it is named first
        one, other = other, one
    (sources, code), (other_sources, other_code) = read(one), read(other)
    passages = [
        (
            excerpt(sources, code, each.first, each.last),
            excerpt(other_sources, other_code, each.other_first, each.other_last),
        )
        for each in matching_stretches(code, other_code)
    ]
    return Pair((one.owner, other.owner), (one.label, other.label), similarity, passages)
