"""Which teams' source is alike, and where. A high figure is a reason to look, and not proof."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from arena.contest.copying.fingerprints import Code, distinct, fingerprint
from arena.contest.copying.given import given_prints
from arena.contest.copying.overlap import Version, best_overlaps
from arena.contest.copying.passages import Excerpt, excerpt, matching_stretches
from arena.contest.copying.sources import Source, read_entry

__all__ = ["Excerpt", "Pair", "Work", "similar_pairs"]

_Reader = Callable[[Path], tuple[list[Source], Code]]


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
    works: Sequence[Work], handouts: Sequence[Path], *, least: float = 0.3, most: int = 200
) -> list[Pair]:
    """One for each two owners, from their most alike versions, the most alike first.

    Raises ArenaError if a path cannot be read.
    """
    given = given_prints(handouts)

    @lru_cache(maxsize=32)
    def read(path: Path) -> tuple[list[Source], Code]:
        sources = read_entry(path).sources
        return sources, fingerprint(sources).without(given)

    ordered = sorted(works, key=lambda work: (work.owner, work.earlier))
    numbers = {owner: at for at, owner in enumerate(sorted({work.owner for work in works}))}
    versions = [
        Version(numbers[work.owner], work.earlier, distinct([read(work.path)[1].prints]))
        for work in ordered
    ]
    overlaps = sorted(
        best_overlaps(versions, least), key=lambda each: (-each.similarity, -each.shared)
    )
    return [
        _pair(ordered[each.first], ordered[each.second], each.similarity, read)
        for each in overlaps[: max(most, 0)]
    ]


def _pair(one: Work, other: Work, similarity: float, read: _Reader) -> Pair:
    if one.earlier:  # this year's team is the one to ask, so it is named first
        one, other = other, one
    (sources, code), (other_sources, other_code) = read(one.path), read(other.path)
    passages = [
        (
            excerpt(sources, code, each.first, each.last),
            excerpt(other_sources, other_code, each.other_first, each.other_last),
        )
        for each in matching_stretches(code, other_code)
    ]
    return Pair((one.owner, other.owner), (one.label, other.label), similarity, passages)
