"""The installed packages. One whose records are broken is passed over, and stops nothing."""

from collections.abc import Callable, Iterable, Iterator
from importlib import metadata
from typing import NamedTuple, TypeVar

BOTS = "arena.bots"  # the group of entry points
T = TypeVar("T")


class EntryPoint(NamedTuple):
    name: str
    target: str  # `module:attribute`
    package: str
    version: str


def from_each_package(read: Callable[[metadata.Distribution], Iterable[T]]) -> Iterator[T]:
    for distribution in metadata.distributions():
        try:
            yield from list(read(distribution))
        except Exception:  # the standard library has no one type for a garbled record
            continue


def entry_points(group: str) -> list[EntryPoint]:
    """Where a package is installed twice, those of the one that Python would import."""
    seen: set[str] = set()

    def read(distribution: metadata.Distribution) -> list[EntryPoint]:
        points = distribution.entry_points.select(group=group)
        if not points:  # so most packages' long descriptions are never read
            return []
        about = distribution.metadata
        name, version = about["Name"], about["Version"]
        key = name.lower().replace("_", "-").replace(".", "-")
        if key in seen:
            return []
        seen.add(key)
        return [
            EntryPoint(each.name, f"{each.module}:{each.attr or ''}", name, version)
            for each in points
        ]

    return list(from_each_package(read))
