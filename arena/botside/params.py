"""`arena.param`: a bot's constants, which can be set from outside it."""

import json
from math import isfinite
from typing import NamedTuple, TypeVar

from arena.errors import UsageError

Value = bool | int | float | str
ValueT = TypeVar("ValueT", bool, int, float, str)
MOST_PARAMS, LONGEST_NAME, LONGEST_TEXT = 100, 50, 200
_LARGEST = 2**53
_TRUTHS = {"true": True, "yes": True, "on": True, "1": True}
_TRUTHS |= {"false": False, "no": False, "off": False, "0": False}
_KINDS = {bool: "true or false", int: "a whole number", float: "a number", str: "one short line"}


class Param(NamedTuple):
    name: str
    default: Value
    low: float | None = None
    high: float | None = None

    def checked(self) -> "Param":
        """Raises UsageError unless a bot may declare this."""
        name, default, low, high = self
        if not (isinstance(name, str) and name.isidentifier() and len(name) <= LONGEST_NAME):
            raise UsageError("a parameter's name is one short word, such as depth")
        if type(default) not in _KINDS:
            raise UsageError(f"the default of {name} must be a number, True, False or text")
        for end in (low, high):
            if end is not None and not (_is_number(end) and _is_number(default)):
                raise UsageError(f"the low and high of {name} must be numbers, as its default must")
        self.read(default)
        return self

    def read(self, given: object) -> Value:
        """A value of the default's type, from itself or its text. Otherwise raises UsageError."""
        kind, text = type(self.default), str(given)
        try:
            value: Value = _TRUTHS[text.strip().lower()] if kind is bool else kind(text)
        except (KeyError, ValueError):
            value = "\0"
        if not (kind is bool and isinstance(value, bool)) and not (
            _is_number(value) or (kind is str and text.isprintable() and len(text) <= LONGEST_TEXT)
        ):
            raise UsageError(f"{self.name} must be {_KINDS[kind]}, not {text[:40]!r}")
        if isinstance(value, int | float):
            if self.low is not None and value < self.low:
                raise UsageError(f"{self.name} must be at least {self.low}, not {value}")
            if self.high is not None and value > self.high:
                raise UsageError(f"{self.name} must be at most {self.high}, not {value}")
        return value


def _is_number(value: object) -> bool:
    if type(value) is int:
        return abs(value) < _LARGEST
    return type(value) is float and isfinite(value)


def as_text(value: Value) -> str:
    """As a command line or the line protocol spells it."""
    return value if isinstance(value, str) else json.dumps(value)


def read_values(stored: str) -> dict[str, Value]:
    """An entry keeps its values as JSON, so that it can be hashed."""
    values: dict[str, Value] = json.loads(stored or "{}")
    return values


def stored_values(values: dict[str, Value]) -> str:
    return json.dumps(values, sort_keys=True) if values else ""


given: dict[str, Value] = {}  # the host fills this in before the bot loads
declared: dict[str, Param] = {}


def param(
    name: str, default: ValueT, *, low: float | None = None, high: float | None = None
) -> ValueT:
    """At a bot's top level: the value that was set for this name, or else the default."""
    one = Param(name, default, low, high).checked()
    if len(declared) < MOST_PARAMS:  # a script may import any number of bots
        declared[name] = one
    return one.read(given[name]) if name in given else default  # type: ignore[return-value]
