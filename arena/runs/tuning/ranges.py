"""The parameters that can be searched. The search sees each as a position from 0 to 1."""

from collections.abc import Collection, Iterable
from math import ceil, floor, log10
from typing import NamedTuple

from arena.botside.params import Param, Value

_DIGITS = 3  # a fraction keeps this many digits of its range's width; play can tell no more
_NARROWEST, _WIDEST = 1e-300, 1e300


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
