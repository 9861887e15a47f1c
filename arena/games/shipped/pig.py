"""# Pig

On your turn, `roll` a die as often as you dare. Each roll from 2 to 6 adds to your pot. A 1 loses
the pot and ends your turn. Or `hold`, which banks the pot and ends your turn.

Whoever's bank and pot first come to 100 wins, and scores 1. If nobody is there after 100 turns
each, the larger bank wins, and equal banks score a half each. The option `goal` sets another total.

| A bot's `state` has | |
| --- | --- |
| `banks` | Each seat's banked points. |
| `pot` | The points of this turn so far. |
| `goal` | The total that wins. |
| `turns` | How many turns have ended, counting both seats'. |
| `die` | The last roll, or 0 before the first. |
| `player` | The seat to move. Seat 0 starts. |
"""

from dataclasses import dataclass

import arena

RULES_VERSION = 1
MOST_TURNS = 200  # or two bots that always hold would never finish


@dataclass(frozen=True)
class Pig(arena.Position):
    goal: int
    banks: tuple[int, int] = (0, 0)
    pot: int = 0
    turns: int = 0
    die: int = 0
    player: int = 0  # arena.CHANCE while the die is in the air

    @property
    def legal_moves(self) -> tuple[int | str, ...]:
        if max(self.banks) >= self.goal or self.turns == MOST_TURNS:
            return ()
        return (1, 2, 3, 4, 5, 6) if self.player == arena.CHANCE else ("roll", "hold")

    def apply(self, move: int | str) -> "Pig":
        seat = self.turns % 2
        if move == "roll":
            return Pig(self.goal, self.banks, self.pot, self.turns, self.die, arena.CHANCE)
        if move == "hold":
            return self.end_turn(self.pot, self.die)
        die = int(move)
        if die == 1:
            return self.end_turn(0, die)
        if self.banks[seat] + self.pot + die >= self.goal:
            return self.end_turn(self.pot + die, die)
        return Pig(self.goal, self.banks, self.pot + die, self.turns, die, seat)

    def end_turn(self, banked: int, die: int) -> "Pig":
        (first, second), seat = self.banks, self.turns % 2
        banks = (first, second + banked) if seat else (first + banked, second)
        return Pig(self.goal, banks, 0, self.turns + 1, die, 1 - seat)

    @property
    def scores(self) -> tuple[float, float]:
        first, second = self.banks
        if not self.is_over:
            return 0, 0
        return (0.5, 0.5) if first == second else (int(first > second), int(second > first))

    def board(self, player: int | None) -> list[object]:
        return [
            arena.dice([self.die] if self.die else [], label="Last roll"),
            arena.label(f"The pot is {self.pot}. The goal is {self.goal}."),
            *(arena.label(f"bank {bank}", seat=seat) for seat, bank in enumerate(self.banks)),
        ]


def start(goal: int = 100) -> Pig:
    if type(goal) is not int or goal < 1:
        raise arena.ArenaError("goal must be a whole number, 1 or more")
    return Pig(goal)
