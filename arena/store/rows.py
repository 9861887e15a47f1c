"""What the formats of `run.sqlite` share: how matches are asked for, and how they come back."""

import json
import sqlite3
from functools import lru_cache
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from arena.referee.record import Record
from arena.sandbox.forfeits import Fault
from arena.store.connection import Damage

# All of a match that a ranking needs. It is how format 2's rows begin, so NumPy reads it at once.
OUTLINE = np.dtype(
    [
        ("game", "<u2"),
        ("round", "<u4"),
        ("players", "<u2", 2),
        ("outcome", "u1"),
        ("forfeited", "?"),
        ("totals", "<f4", 2),
        ("seconds", "<f2", (2, 2)),  # each seat's mean and worst move; NaN if it made none
    ]
)
LONGEST_TIME = 65_504.0  # the most that those 16 bits hold


class Span(NamedTuple):
    """Up to `limit` matches, by number, among those that were there when a reader opened."""

    first: int
    last: int
    batch: int
    limit: int


class Outlines(NamedTuple):
    """Some matches, in order of number, without their moves."""

    numbers: NDArray[np.int64]
    table: NDArray[Any]  # of OUTLINE
    faults: list[dict[int, Fault]]  # of those that were forfeited
    deals: list[str]  # only if asked for
    checksum: int = 0


class Progress(NamedTuple):
    """Stored with every batch of matches, so that a reader can tell if any has gone missing."""

    matches: int = 0
    checksum: int = 0  # the sum of theirs
    batch: int = 0


class Layout(Protocol):
    """A format's module. Each function raises Damage at what it cannot trust."""

    def read_facts(self, connection: sqlite3.Connection) -> dict[str, Any]: ...

    def read_records(self, connection: sqlite3.Connection, span: Span) -> list[Record]: ...

    def read_outlines(
        self, connection: sqlite3.Connection, span: Span, with_deals: bool
    ) -> Outlines: ...


def faults_as_text(faults: dict[int, Fault]) -> str:
    listed = [[seat, fault.reason, fault.detail] for seat, fault in faults.items()]
    return json.dumps(listed) if listed else ""


def read_faults(text: str | bytes | None) -> dict[int, Fault]:
    return dict(_listed_faults(text)) if text else {}


@lru_cache(maxsize=1024)  # a broken bot makes the same fault in match after match
def _listed_faults(text: str | bytes) -> list[tuple[int, Fault]]:
    try:
        listed = json.loads(text)
    except ValueError:
        listed = None
    faults = []
    for item in listed if isinstance(listed, list) and listed else [None]:
        match item:
            case [0 | 1 as seat, str(reason), str(detail)]:
                faults.append((seat, Fault(reason, detail)))
            case _:
                raise Damage("a forfeit cannot be read")
    return faults
