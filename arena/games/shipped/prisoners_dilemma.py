"""# The prisoner's dilemma

In each of 200 turns, two players choose at once whether to `cooperate` or `defect`.

| Your points | They cooperate | They defect |
| --- | --: | --: |
| You cooperate | 3 | 0 |
| You defect | 5 | 1 |

Bots are ranked by their own points, so it is no use to beat an opponent if you both do badly.
The option `turns` sets another length.

| A bot's `state` has | |
| --- | --- |
| `mine`, `theirs` | Each side's moves in the turns that are over, from the first. |
| `points` | Yours so far, and then theirs. |
| `turns` | How many turns the hand has in all. |
"""

from dataclasses import dataclass

import arena

RULES_VERSION = 1
RANK_BY = "score"
PAYOFFS = {
    ("cooperate", "cooperate"): (3, 3),
    ("cooperate", "defect"): (0, 5),
    ("defect", "cooperate"): (5, 0),
    ("defect", "defect"): (1, 1),
}


@dataclass(frozen=True)
class Dilemma(arena.Position):
    turns: int
    moves: tuple[tuple[str, ...], tuple[str, ...]] = ((), ())  # each seat's, in finished turns
    scores: tuple[int, int] = (0, 0)
    pending: str | None = None  # Seat 0 chooses first, and no view shows its choice.

    @property
    def player(self) -> int:
        return 0 if self.pending is None else 1

    @property
    def legal_moves(self) -> tuple[str, ...]:
        return ("cooperate", "defect") if len(self.moves[0]) < self.turns else ()

    def apply(self, move: str) -> "Dilemma":
        if self.pending is None:
            return Dilemma(self.turns, self.moves, self.scores, pending=move)
        first, second = PAYOFFS[self.pending, move]
        moves = (*self.moves[0], self.pending), (*self.moves[1], move)
        return Dilemma(self.turns, moves, (self.scores[0] + first, self.scores[1] + second))

    def view(self, player: int) -> dict[str, object]:
        return {
            "mine": self.moves[player],
            "theirs": self.moves[1 - player],
            "points": (self.scores[player], self.scores[1 - player]),
            "turns": self.turns,
        }

    def board(self, player: int | None) -> list[object]:
        pieces = {"cooperate": arena.piece("C", "green"), "defect": arena.piece("D", "red")}
        latest = [
            arena.row([pieces[move] for move in moves[-12:]], seat=seat)
            for seat, moves in enumerate(self.moves)
        ]
        return [*latest, arena.label(f"{len(self.moves[0])} of {self.turns} turns are over.")]


def start(turns: int = 200) -> Dilemma:
    if type(turns) is not int or not 1 <= turns <= 5000:
        raise arena.ArenaError("turns must be a whole number from 1 to 5000")
    return Dilemma(turns)
