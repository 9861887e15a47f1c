"""Finds the passages in which two entries match, for a person to read."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from arena.contest.copying.fingerprints import RUN, Code, among, distinct
from arena.contest.copying.sources import Source
from arena.text import printable

MOST_PASSAGES = 10
MOST_LINES = 80
LONGEST_LINE = 200
_GAP = 3 * RUN  # one edited line does not end a passage
_MOST_PLACES = 8  # at which one run is tried, since a generated file may repeat it without end


@dataclass(frozen=True)
class Excerpt:
    """Lines count from 1. The text is printable, and is cut short if the passage is very long."""

    file: str
    first_line: int
    last_line: int
    text: str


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
    lines = [
        line if len(line) <= LONGEST_LINE else line[:LONGEST_LINE] + "..."
        for line in whole[: min(last_line - first_line + 1, MOST_LINES)]
    ]
    if last_line - first_line >= MOST_LINES:
        lines.append("...")
    return Excerpt(printable(place), first_line, last_line, printable("\n".join(lines), "\n\t"))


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
