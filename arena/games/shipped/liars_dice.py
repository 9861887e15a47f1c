"""# Liar's dice

Each player rolls five dice, and sees only their own. Then they bid in turn. The bid `3x5` claims
that at least three of all the dice on the table show a five. No face is wild.

Each bid must be higher than the last: more dice, or as many of a higher face. In place of a bid you
may call `liar`, which ends the hand. If the last bid was true, its bidder scores 1 and the caller
-1. If it was false, the caller scores 1 and the bidder -1. Anyone else scores 0.

The option `players` is from 2, the default, to 8. The option `dice` is how many each has.

| A bot's `state` has | |
| --- | --- |
| `dice` | Your own dice, from the lowest. |
| `bids` | The bids so far, such as `("1x4", "2x3")`. Seat 0 made the first. |
| `players` | How many are at the table. |
| `shown` | Every seat's dice, once the hand is over. Until then it is empty. |
"""

from dataclasses import dataclass, replace
from functools import cache

import arena

RULES_VERSION = 1
FACES = 1, 2, 3, 4, 5, 6


@cache
def all_bids(dice: int) -> tuple[str, ...]:
    """From the lowest to the highest."""
    return tuple(f"{count}x{face}" for count in range(1, dice + 1) for face in FACES)


@dataclass(frozen=True)
class LiarsDice(arena.Position):
    players: int
    dice_each: int
    rolled: tuple[int, ...] = ()  # seat 0's dice, then seat 1's, and so on
    bids: tuple[str, ...] = ()
    called: bool = False

    @property
    def player(self) -> int:
        is_rolling = len(self.rolled) < self.players * self.dice_each
        return arena.CHANCE if is_rolling else len(self.bids) % self.players

    @property
    def legal_moves(self) -> tuple[int | str, ...]:
        if self.called:
            return ()
        if self.player == arena.CHANCE:
            return FACES
        bids = all_bids(len(self.rolled))
        return ("liar", *bids[bids.index(self.bids[-1]) + 1 :]) if self.bids else bids

    def apply(self, move: int | str) -> "LiarsDice":
        if isinstance(move, int):
            return LiarsDice(self.players, self.dice_each, (*self.rolled, move))
        if move == "liar":
            return replace(self, called=True)
        return replace(self, bids=(*self.bids, move))

    @property
    def scores(self) -> tuple[int, ...]:
        scores = [0] * self.players
        if self.called:
            count, face = map(int, self.bids[-1].split("x"))
            won = 1 if self.rolled.count(face) < count else -1
            scores[self.player], scores[self.player - 1] = won, -won
        return tuple(scores)

    def dice_of(self, seat: int) -> tuple[int, ...]:
        return tuple(sorted(self.rolled[seat * self.dice_each : (seat + 1) * self.dice_each]))

    def view(self, player: int) -> dict[str, object]:
        shown = tuple(map(self.dice_of, range(self.players))) if self.called else ()
        dice = self.dice_of(player)
        return {"dice": dice, "bids": self.bids, "players": self.players, "shown": shown}

    def board(self, player: int | None) -> list[object]:
        shown = range(self.players) if self.called or player is None else [player]
        cups = [
            arena.dice(self.dice_of(seat), seat=seat, hidden=seat not in shown)
            for seat in range(self.players)
        ]
        return [*cups, arena.row(self.bids[-8:] + ("liar",) * self.called, label="Latest bids")]


def start(players: int = 2, dice: int = 5) -> LiarsDice:
    if not (type(players) is type(dice) is int and 2 <= players <= 8 and 1 <= dice <= 10):
        raise arena.ArenaError("players must be from 2 to 8, and dice from 1 to 10")
    return LiarsDice(players, dice)
