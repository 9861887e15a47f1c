"""SPSA, with the schedule and the update of Fishtest and OpenBench. It has no input or output.

A probe nudges every parameter up or down at random, and plays that bot against its mirror image.
The search then moves toward the winner. Both sites leave the sizes of nudge and step to the user.
Here they are fixed, as shares of each range, at what did best in simulation. The first probes
also reach further than theirs, since a bot's defaults often lie where small changes do nothing.
"""

from collections.abc import Collection, Iterable, Sequence
from math import ceil, floor, log10
from random import Random
from statistics import fmean
from typing import NamedTuple

from arena.botside.params import Param, Value
from arena.pairing.seeds import derive

_DIGITS = 3  # a fraction keeps this many digits of its range's width; play can tell no more
_NARROWEST, _WIDEST = 1e-300, 1e300
PROBE_MATCHES = 8  # enough to be worth loading two bots
_ALPHA, _GAMMA, _WARM_UP = 0.602, 0.101, 0.1
_FIRST_NUDGE, _GAIN = 0.3, 0.012
_SURVEY = 0.2  # the share of the probes whose nudges may span a whole range
_FEWEST_AT_ONCE, _MOST_AT_ONCE = 4, 64


class Range(NamedTuple):
    """True and false are the whole numbers 1 and 0."""

    name: str
    default: bool | int | float
    low: float
    high: float

    @property
    def is_whole(self) -> bool:
        return not isinstance(self.default, float)

    @property
    def least_nudge(self) -> float:
        """Half a whole step each way, or the two sides of a probe would often be one bot."""
        return 0.5 / self._width if self.is_whole else 0.0

    def position_of(self, number: float) -> float:
        return (number - self.low) / self._width

    def value_at(self, position: float, rounding: float = 0.5) -> Value:
        """With `rounding` drawn from 0 to 1, a whole number is right on average."""
        number = self.low + self._width * min(max(position, 0.0), 1.0)
        if self.is_whole:
            return type(self.default)(min(max(floor(number + rounding), self.low), self.high))
        digits = _DIGITS - ceil(log10(self._width))
        if (rounded := round(number, digits)) == round(self.default, digits):
            return self.default
        return float(min(max(rounded, self.low), self.high)) + 0.0  # which is never -0.0

    @property
    def _width(self) -> float:
        return self.high - self.low


def sort_out(
    declared: Iterable[Param], fixed: Collection[str]
) -> tuple[list[Range], dict[str, str]]:
    """The ranges to search, and by name why each other parameter is held."""
    ranges, held = [], {}
    for name, default, low, high in declared:
        if isinstance(default, bool):
            low, high = 0, 1
        if name in fixed:
            held[name] = "--set fixes it"
        elif isinstance(default, str):
            held[name] = "it is text"
        elif low is None or high is None:
            held[name] = "it needs both a low and a high"
        else:
            if isinstance(default, int):
                low, high = ceil(low), floor(high)
            if low == high:
                held[name] = "its range holds one value"
            elif not _NARROWEST < high - low < _WIDEST:
                held[name] = "its range is too narrow or too wide to work with"
            else:
                ranges.append(Range(name, default, low, high))
    return ranges, held


class Probe(NamedTuple):
    number: int  # from 1
    plus: dict[str, Value]
    minus: dict[str, Value]
    nudges: list[float]  # from the middle to `plus`, for each range


class Spsa:
    def __init__(self, ranges: Sequence[Range], probes: int, seed: int) -> None:
        self.ranges, self.probes, self._seed = ranges, probes, seed
        # More would steer by results that are too old, and overshoot.
        self._at_once = min(max(probes // 16, _FEWEST_AT_ONCE), _MOST_AT_ONCE)
        self.path = [[each.position_of(each.default) for each in ranges]]  # then after each probe

    @property
    def done(self) -> int:
        return len(self.path) - 1

    @property
    def last_ready(self) -> int:
        """Probes up to this number can be played now."""
        return min(self.done + self._at_once, self.probes)

    def probe(self, number: int) -> Probe:
        """It starts from a fixed number of probes back, so no number of workers changes it."""
        middle = self.path[max(number - self._at_once, 0)]
        rng = Random(derive(self._seed, "probe", number))
        probe = Probe(number, {}, {}, [])
        for each, position in zip(self.ranges, middle, strict=True):
            size = max(_usual_nudge(number), each.least_nudge)
            if number <= _SURVEY * self.probes:
                size += (1 - size) * rng.random()
            nudge, rounding = size if rng.random() < 0.5 else -size, rng.random()
            probe.plus[each.name] = each.value_at(position + nudge, rounding)
            probe.minus[each.name] = each.value_at(position - nudge, rounding)
            probe.nudges.append(nudge)
        return probe

    def add(self, lead: float) -> None:
        """The result of the next probe in order: the lead of `plus`, where a typical win is 1."""
        probe = self.probe(self.done + 1)
        gain = _GAIN / (_WARM_UP * self.probes + probe.number) ** _ALPHA
        rate = gain / _usual_nudge(probe.number) ** 2  # their R, so a wider nudge is a longer step
        moves = zip(self.path[-1], probe.nudges, strict=True)
        self.path.append([min(max(old + rate * nudge * lead, 0.0), 1.0) for old, nudge in moves])

    @property
    def settled_from(self) -> int:
        return (self.done + 1) // 2

    def best(self) -> dict[str, Value]:
        """The mean of the path's second half, which has far less noise than its last point."""
        columns = zip(*self.path[self.settled_from :], strict=True)
        return {
            each.name: each.value_at(fmean(column))
            for each, column in zip(self.ranges, columns, strict=True)
        }


def _usual_nudge(number: int) -> float:
    return float(_FIRST_NUDGE / number**_GAMMA)
