"""Draws any game's board in a terminal. It also reads without its colours."""

from collections.abc import Sequence

from rich.cells import cell_len
from rich.text import Text

from arena.games.board import PLAYED, Board, Marks, Part, Piece
from arena.games.display import points

# Blue shows on any background, where black does not.
_STYLES = {"black": "blue", "white": "default", "orange": "dark_orange", "purple": "magenta"}
_CARD_WIDTH = 3  # in a grid, so that it keeps its shape as the cards change


def drawn(board: Board, marks: Marks, names: Sequence[str], scores: Sequence[float] = ()) -> Text:
    """The table, and then a line for each player who has a score or something to show."""
    table = [part.label for part in board if part.seat is None and _is_row(part)]
    width = max(map(cell_len, [*names, *table]))
    lines: list[Text] = []
    for number, part in enumerate(board):
        if part.seat is None:
            lines += _lines(part, number, marks, width)
    own = [
        [(number, part) for number, part in enumerate(board) if part.seat == seat]
        for seat in range(len(names))
    ]
    fields = [[Text(name)] for name in names]
    if any(scores):
        most = max(len(points(score)) for score in scores)
        for line, score in zip(fields, scores, strict=True):
            line.append(Text(f"{points(score):>{most}} point{'s' * (score != 1)}"))
    for line, parts in zip(fields, own, strict=True):
        line += [_lines(part, 0, {})[0] for _, part in parts if not (part.width or part.text)]
    for line, parts in zip(fields, own, strict=True):
        for column, field in enumerate(line):
            widths = [each[column].cell_len for each in fields if column < len(each)]
            field.pad_right(max(width * (column == 0), *widths) - field.cell_len)
        if parts or len(line) > 1:
            lines.append(Text("  ").join(line))
        for number, part in parts:
            if part.width or part.text:
                lines += [Text("  ") + each for each in _lines(part, number, marks)]
    for each in lines:
        each.rstrip()
    return Text("\n").join(lines)


def in_one_line(part: Part) -> Text:
    return Text(" ").join(map(_piece, part.places))


def _is_row(part: Part) -> bool:
    return bool(part.places and not part.width)


def _lines(part: Part, number: int, marks: Marks, label_width: int = 0) -> list[Text]:
    if part.text:
        return list(map(Text, part.text.split("\n")))
    label = Text(part.label, "dim" if part.look == "spent" else "")
    if part.width:
        return [label] * bool(part.label) + _grid(part, number, marks)
    if part.label and part.places:
        label.pad_right(max(label_width - label.cell_len, 0) + 2)
    return [label + in_one_line(part)]


def _grid(part: Part, number: int, marks: Marks) -> list[Text]:
    cells, has_cards = [*map(_piece, part.places)], any(p.shape == "card" for p in part.places)
    widths = [_CARD_WIDTH * has_cards, *map(cell_len, part.columns), *(c.cell_len for c in cells)]
    width, after = max(widths) + 2, 3 * has_cards
    margin = max(map(cell_len, part.rows), default=-2 * has_cards) + 2 * has_cards
    lines = []
    if part.columns:
        names = [f"{name + ' ' * has_cards:>{width}}{'':{after}}" for name in part.columns]
        lines.append(Text(" " * margin + "".join(names), "dim"))
    for row, first in enumerate(range(0, len(cells), part.width)):
        line = Text.assemble((f"{part.rows[row] if part.rows else '':{margin}}", "dim"))
        for place in range(first, first + part.width):
            sign = ">" * (marks.get((number, place)) == PLAYED)
            line += Text(f"{sign:>{width - cells[place].cell_len}}") + cells[place]
            beneath = len(part.places[place].pile) - 1
            line.append(f"{f'+{beneath}' if beneath > 0 else '':{after}}", "dim")
        lines.append(line)
    return lines


def _piece(piece: Piece) -> Text:
    text = piece.short or piece.text + piece.suit or piece.colour[:1].upper()
    if piece.shape == "die":
        text = f"[{'?' if piece.hidden else text}]"
    elif piece.hidden:
        text = "##"
    colour = piece.colour and f"bold {_STYLES.get(piece.colour, piece.colour)}"
    return Text.assemble((text, piece.style or colour) if text else ("·", "dim"))
