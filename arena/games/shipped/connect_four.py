"""# Connect Four

Two players take turns to drop a disc into one of seven columns, each six discs high. It falls to
the lowest empty cell. Whoever first has four discs in a line, across, down or diagonally, scores 1.
If the grid fills with no such line, each scores a half.

A move is its column, from `1` on the left to `7`.

| A bot's `state` has | |
| --- | --- |
| `cells` | 42 letters, row by row from the top: `x` for seat 0, `o` for seat 1, `.` if empty. |
| `player` | The seat to move. Seat 0 starts. |
| `winner` | The seat that has four in a line, or None. |
"""

from dataclasses import dataclass

import arena

RULES_VERSION = 1
WIDTH, HEIGHT = 7, 6
DISCS, EMPTY = "xo", "."


def line_through(cell: int, down: int, right: int) -> slice:
    """The cells of one row, column or diagonal that are within three steps of this one."""
    row, column = divmod(cell, WIDTH)
    places = [(row + steps * down, column + steps * right) for steps in range(-3, 4)]
    inside = [y * WIDTH + x for y, x in places if 0 <= y < HEIGHT and 0 <= x < WIDTH]
    return slice(inside[0], inside[-1] + 1, down * WIDTH + right)


DIRECTIONS = (0, 1), (1, 0), (1, 1), (1, -1)
LINES = [[line_through(cell, *way) for way in DIRECTIONS] for cell in range(WIDTH * HEIGHT)]


@dataclass(frozen=True)
class ConnectFour(arena.Position):
    cells: str = EMPTY * WIDTH * HEIGHT
    player: int = 0
    winner: int | None = None

    @property
    def legal_moves(self) -> tuple[int, ...]:
        if self.winner is not None:
            return ()
        return tuple([column for column, top in enumerate(self.cells[:WIDTH], 1) if top == EMPTY])

    def landing(self, move: int) -> int:
        """The cell in which a disc would come to rest."""
        return self.cells[move - 1 :: WIDTH].rindex(EMPTY) * WIDTH + move - 1

    def apply(self, move: int) -> "ConnectFour":
        cell, disc = self.landing(move), DISCS[self.player]
        cells = self.cells[:cell] + disc + self.cells[cell + 1 :]
        for line in LINES[cell]:
            if disc * 4 in cells[line]:
                return ConnectFour(cells, 1 - self.player, winner=self.player)
        return ConnectFour(cells, 1 - self.player)

    @property
    def scores(self) -> tuple[float, float]:
        if self.winner is not None:
            return 1 - self.winner, self.winner
        return (0, 0) if EMPTY in self.cells else (0.5, 0.5)

    def board(self, player: int | None) -> list[object]:
        rows = [self.cells[left : left + WIDTH] for left in range(0, len(self.cells), WIDTH)]
        return [
            arena.grid(rows, columns=range(1, WIDTH + 1), colours={"x": "red", "o": "yellow"}),
            arena.label("red", seat=0),
            arena.label("yellow", seat=1),
        ]


def start() -> ConnectFour:
    return ConnectFour()
