"""# Othello

Black starts. A move puts a disc on an empty square so that, in at least one straight line, a run
of the opponent's discs lies between it and another of your own. Every such run turns to your
colour. A player with no such move must pass, and the hand ends when neither has one. Your score is
the number of discs of your colour.

A move is a square, from `a1` at the top left to `h8`, or `pass`.

| A bot's `state` has | |
| --- | --- |
| `cells` | 64 letters, row by row from the top: `x` for black, `o` for white, `.` if empty. |
| `player` | The seat to move: 0 is black, and 1 is white. |
"""

from dataclasses import dataclass
from functools import cached_property

import arena

RULES_VERSION = 1
DISCS, EMPTY = "xo", "."
SQUARES = [column + row for row in "12345678" for column in "abcdefgh"]


def rays_from(cell: int) -> list[list[int]]:
    """In each direction that has room for a run, the cells from here to the edge."""
    row, column = divmod(cell, 8)
    rays = []
    for down, right in (-1, -1), (-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0), (1, 1):
        places = [(row + steps * down, column + steps * right) for steps in range(1, 8)]
        rays.append([8 * y + x for y, x in places if 0 <= y < 8 and 0 <= x < 8])
    return [ray for ray in rays if len(ray) > 1]


RAYS = [rays_from(cell) for cell in range(64)]


@dataclass(frozen=True)
class Othello(arena.Position):
    cells: str = EMPTY * 27 + "ox" + EMPTY * 6 + "xo" + EMPTY * 27
    player: int = 0

    def turned(self, cell: int, seat: int) -> list[int]:
        """The discs that this seat would turn by playing on this empty cell."""
        cells, mine, theirs = self.cells, DISCS[seat], DISCS[1 - seat]
        found = []
        for ray in RAYS[cell]:
            if cells[ray[0]] == theirs:
                for length, other in enumerate(ray):
                    if cells[other] != theirs:
                        found += ray[:length] if cells[other] == mine else []
                        break
        return found

    def squares_for(self, seat: int) -> tuple[str, ...]:
        empty = [cell for cell, disc in enumerate(self.cells) if disc == EMPTY]
        return tuple([SQUARES[cell] for cell in empty if self.turned(cell, seat)])

    @cached_property
    def legal_moves(self) -> tuple[str, ...]:
        if squares := self.squares_for(self.player):
            return squares
        return ("pass",) if self.squares_for(1 - self.player) else ()

    def apply(self, move: str) -> "Othello":
        cells = list(self.cells)
        if move != "pass":
            cell = SQUARES.index(move)
            for changed in cell, *self.turned(cell, self.player):
                cells[changed] = DISCS[self.player]
        return Othello("".join(cells), 1 - self.player)

    @property
    def scores(self) -> tuple[int, int]:
        return self.cells.count(DISCS[0]), self.cells.count(DISCS[1])

    def board(self, player: int | None) -> list[object]:
        rows = [self.cells[left : left + 8] for left in range(0, 64, 8)]
        colours = {"x": "black", "o": "white"}
        return [
            arena.grid(rows, columns="abcdefgh", rows="12345678", colours=colours),
            arena.label("black", seat=0),
            arena.label("white", seat=1),
        ]


def start() -> Othello:
    return Othello()
