"""What a bot is told of a game in one file: a seat's view, packed for Python or as lines.

Equal views must make equal bytes, since any difference could tell a secret. So every dict and set
is put in order first.
"""

import dataclasses
import marshal
from binascii import b2a_base64
from collections.abc import Iterator, Mapping
from types import SimpleNamespace
from typing import Any

from arena.games.interface import match_totals
from arena.games.position import Turn

_SIMPLE = {type(None), bool, int, float, str}
_LISTS = list, tuple, set, frozenset
_MARSHAL = 2  # later versions show which objects are shared
_ESCAPES = str.maketrans({"\\": "\\\\", "\t": "\\t", "\n": "\\n", "\r": "\\r"})


def view_of(turn: Turn, seat: int) -> dict[str, Any]:
    view: dict[str, Any] = turn.game.asking(lambda: _plain(turn.position.view(seat)))
    if type(view) is not dict or not all(type(key) is str for key in view):
        raise turn.game.fault("view must return a dict, with names for its keys")
    return view


def packed_view(turn: Turn) -> str:
    """For the player to move, in one word."""
    return _pack(_asked(turn))


def packed_ending(turn: Turn, player: int) -> str:
    return _pack(_ending(turn, player))


def _asked(turn: Turn) -> dict[str, Any]:
    if not {*map(type, turn.legal_moves)} <= {int, str}:
        raise turn.game.fault("where there is a view, a move must be a whole number or text")
    seat = turn.seat_of(turn.player)
    return view_of(turn, seat) | {"player": seat, "legal_moves": turn.legal_moves}


def _ending(turn: Turn, player: int) -> dict[str, Any]:
    seat = turn.seat_of(player)
    ending = {"player": seat, "legal_moves": (), "is_over": turn.is_over}
    return view_of(turn, seat) | ending | {"scores": turn.closing_scores}


def as_given(state: Any, ending_for: int | None = None) -> Any:
    """What a Python bot's `play` is given, in any game; or that player's `match_over`."""
    if not isinstance(state, Turn):
        return state
    if not state.game._traits.secrets:
        return state.position
    return SimpleNamespace(**(_asked(state) if ending_for is None else _ending(state, ending_for)))


def turn_lines(turn: Turn) -> str:
    """For a bot that speaks the line protocol, from the side of the player to move."""
    traits, seat = turn.game._traits, turn.seat_of(turn.player)
    lines = [] if traits.hands_apart else [f"hand\t{turn.hand_number}\n"]
    lines.append(f"seat\t{seat}\n")
    if traits.secrets:
        seen = view_of(turn, seat)
    else:
        totals, own = (
            (turn.scores_by_seat, seat) if traits.chance else (match_totals(turn), turn.player)
        )
        lines.append("\t".join(["scores", *map(str, totals[own:] + totals[:own])]) + "\n")
        seen = turn.game.asking(lambda: fields_of(turn.position))
    for key, value in seen.items():
        lines += _see(key, value)
    return "".join(lines) + "\t".join(["legal", *map(str, turn.legal_moves)]) + "\n"


def _pack(view: dict[str, Any]) -> str:
    return b2a_base64(marshal.dumps(view, _MARSHAL), newline=False).decode()


def _plain(value: Any) -> Any:
    kind = type(value)
    if kind in _SIMPLE:
        return value
    if kind is tuple or kind is list:
        return value if {*map(type, value)} <= _SIMPLE else kind(map(_plain, value))
    if isinstance(value, dict):
        return {_plain(key): _plain(value[key]) for key in _in_order(value)}
    if isinstance(value, _LISTS):  # marshal puts a set in order, and takes no subclass
        return next(each for each in _LISTS if isinstance(value, each))(map(_plain, value))
    raise TypeError(
        f"a view holds numbers, text, None, tuples, lists, sets and dicts, not a {kind.__name__}"
    )


def _in_order(values: Any) -> list[Any]:
    try:
        return sorted(values) if {*map(type, values)} <= _SIMPLE else sorted(values, key=repr)
    except TypeError:  # of several types
        return sorted(values, key=repr)


def fields_of(position: Any) -> dict[str, Any]:
    if dataclasses.is_dataclass(position):
        return {each.name: getattr(position, each.name) for each in dataclasses.fields(position)}
    if names := getattr(position, "_fields", ()):  # as a named tuple has
        return {name: getattr(position, name) for name in names}
    return {key: value for key, value in getattr(position, "__dict__", {}).items() if key[0] != "_"}


def _see(key: str, value: Any) -> Iterator[str]:
    if dataclasses.is_dataclass(value):
        value = fields_of(value)
    if isinstance(value, set | frozenset):
        value = _in_order(value)
    if isinstance(value, Mapping):
        for inner in _in_order(value):
            yield from _see(f"{key}.{_field(inner)}", value[inner])
    elif (flat := _flattened(value)) is not None:
        yield "\t".join(["see", key, *_fields(flat[1])]) + "\n"
    else:
        for place, item in enumerate(value):
            yield from _see(f"{key}.{place}", item)


def _flattened(value: Any) -> tuple[tuple[int, ...], list[Any]] | None:
    """Its shape and its items, row by row. None unless it is even all the way down."""
    if isinstance(value, Mapping | set | frozenset) or dataclasses.is_dataclass(value):
        return None
    if not isinstance(value, list | tuple):
        return (), [value]
    if {*map(type, value)} <= _SIMPLE:
        return (len(value),), list(value)
    rows = [row for row in map(_flattened, value) if row]
    if len(rows) < len(value) or len({shape for shape, _ in rows}) > 1:
        return None
    return (len(rows), *rows[0][0]), [item for _, items in rows for item in items]


def _fields(values: list[Any]) -> Iterator[str]:
    if len(values) < 100 or {*map(type, values)} != {float}:
        return map(_field, values)
    # A tensor has thousands of numbers and few values, and a float is slow to spell.
    return map({value: str(value) for value in set(values)}.__getitem__, values)


def _field(value: object) -> str:
    if type(value) is int:
        return str(value)
    if value is None or type(value) is bool:
        return {None: "", True: "true", False: "false"}[value]
    return str(value).translate(_ESCAPES)
