"""Which teams' source is alike, and where. A high figure is a reason to look, and not proof."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from arena.contest.copying.fingerprints import Code, distinct, fingerprint
from arena.contest.copying.given import given_prints
from arena.contest.copying.overlap import Overlap, Sample, best_overlaps
from arena.contest.copying.passages import Excerpt, excerpt, matching_stretches
from arena.contest.copying.sources import Source, read_entry
from arena.text import count

LEAST_OWN = 12  # runs, about three lines; with less there is nothing to compare
_Reader = Callable[["Work"], tuple[list[Source], Code]]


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
    for work in sorted(works, key=lambda work: (work.owner, work.earlier)):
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
