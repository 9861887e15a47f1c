"""A board as plain data. A game describes one, and the terminal and the page draw it.

A board is a list of parts, and a part has places, each empty or with a piece on it.
"""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from arena.text import one_line

COLOURS = "red", "yellow", "green", "blue", "orange", "purple", "black", "white"
PLAYED, INVOLVED = "played", "involved"  # a place's marks: a solid outline, and a dashed one
_SUITS = {"♥": "red", "♦": "red", "♠": "black", "♣": "black"}
_LONGEST_TEXT, _LONGEST_LABEL = 24, 200


class Piece(NamedTuple):
    shape: str = ""  # "disc", "card", "die" or "gap"; with none, bare text or an empty place
    text: str = ""
    colour: str = ""
    suit: str = ""
    hidden: bool = False
    pile: "tuple[Piece, ...]" = ()  # all that anyone may look through here, from the top
    moves: tuple[str, ...] = ()  # that touch its place, beyond those that name it
    short: str = ""  # how a terminal writes it, if not as its text and its suit
    style: str = ""  # and in what style, if not in its colour


EMPTY = Piece()


class Part(NamedTuple):
    """A grid if it has a width. Otherwise it is a row, or with no places just its words."""

    places: tuple[Piece, ...] = ()
    label: str = ""
    seat: int | None = None  # whose it is, if it belongs beside a player's name
    width: int = 0
    columns: tuple[str, ...] = ()
    rows: tuple[str, ...] = ()
    text: str = ""  # lines to be shown as they are written
    # In a page, a "growing" row fills from the left, a "hand" keeps its room when it is empty,
    # a "spent" label is struck out, and "flowing" text wraps.
    look: str = ""

    def name_of(self, place: int) -> str:
        """A cell's column and row, such as d3. In a row of pieces, the piece's own text."""
        if not self.width:
            return self.places[place].text + self.places[place].suit
        row, column = divmod(place, self.width)
        return "".join(self.columns[column : column + 1] + self.rows[row : row + 1])

    def is_touched(self, place: int, move: str) -> bool:
        return move in self.places[place].moves or move == self.name_of(place)


Board = list[Part]
Spot = tuple[int, int]  # a part's number on its board, and a place's in that part
Marks = dict[Spot, str]


def piece(
    text: object = "", colour: str = "", *, hidden: bool = False, moves: Iterable[object] = ()
) -> Piece:
    """One place's contents, where plain text is not enough. With a colour, it is a disc."""
    if colour and colour not in COLOURS:
        raise ValueError(f"{colour!r} is not one of the colours: {', '.join(COLOURS)}")
    words = "" if text is None else one_line(str(text), _LONGEST_TEXT)
    made = Piece("disc" if colour else "", words, colour, moves=tuple(map(str, moves)))
    return Piece(hidden=True, moves=made.moves) if hidden else made


def grid(
    cells: Iterable[Iterable[object]],
    *,
    columns: Iterable[object] = (),
    rows: Iterable[object] = (),
    colours: Mapping[Any, str] | None = None,
    label: object = "",
    seat: int | None = None,
) -> Part:
    """`cells` are its rows, from the top. A value in `colours` is drawn as a disc."""
    discs = _discs(colours)
    lines = [[_placed(cell, discs) for cell in line] for line in cells]
    width = max(map(len, lines), default=0)
    across, down = (tuple([piece(name).text for name in names]) for names in (columns, rows))
    if len(across) not in (0, width) or len(down) not in (0, len(lines)):
        raise ValueError(
            f"this grid has {width} columns and {len(lines)} rows, so it needs as many names"
        )
    places = [cell for line in lines for cell in line + [EMPTY] * (width - len(line))]
    return Part(tuple(places), _label(label), seat, width, across, down)


def row(
    values: Iterable[object],
    *,
    colours: Mapping[Any, str] | None = None,
    label: object = "",
    seat: int | None = None,
) -> Part:
    """Pieces side by side. A value in `colours` is drawn as a disc."""
    discs = _discs(colours)
    return Part(tuple([_placed(value, discs) for value in values]), _label(label), seat)


def cards(
    values: Iterable[object], *, hidden: bool = False, label: object = "", seat: int | None = None
) -> Part:
    """A row of cards. Of `hidden` ones, only their number is kept. So it is of a None."""
    return _hand("card", values, hidden, label, seat)


def dice(
    values: Iterable[object], *, hidden: bool = False, label: object = "", seat: int | None = None
) -> Part:
    """A row of dice. Of `hidden` ones, only their number is kept. So it is of a None."""
    return _hand("die", values, hidden, label, seat)


def label(text: object, *, seat: int | None = None) -> Part:
    """A line of text on the table, or a badge beside a seat's name."""
    return Part((), _label(text), seat)


def _label(text: object) -> str:
    return one_line(str(text), _LONGEST_LABEL)


def _discs(colours: Mapping[Any, str] | None) -> dict[Any, Piece]:
    return {value: piece("", colour) for value, colour in (colours or {}).items()}


def _placed(value: object, discs: Mapping[Any, Piece]) -> Piece:
    if isinstance(value, Piece):
        return value
    if discs and value in discs:
        return discs[value]
    return EMPTY if value in (None, "", " ", ".") else piece(value)


def _hand(
    shape: str, values: Iterable[object], hidden: bool, label: object, seat: int | None
) -> Part:
    held = tuple([_shaped(shape, value, hidden) for value in values])
    return Part(held, _label(label), seat, look="hand")


def _shaped(shape: str, value: object, hidden: bool) -> Piece:
    found = value if isinstance(value, Piece) else piece(value)
    if hidden or value is None or found.hidden:
        return Piece(shape, hidden=True, moves=() if hidden else found.moves)
    text, suit = found.text, found.text[-1:]
    if shape == "card" and suit in _SUITS and text != suit:
        found = found._replace(text=text[:-1], suit=suit, colour=found.colour or _SUITS[suit])
    return found._replace(shape=shape)
