from dataclasses import dataclass, field, replace

import arena


class Pebbles:
    """Take one to three pebbles. Whoever takes the last one scores a point."""

    name = "pebbles"

    def random_deal(self, rng):
        return str(rng.randint(5, 15))

    def start(self, deal):
        if not (deal.isdecimal() and 1 <= int(deal) <= 99):
            raise ValueError("a deal is a number of pebbles, from 1 to 99")
        return Heap(self, deal, left=int(deal))


@dataclass(frozen=True)
class Heap:
    game: Pebbles = field(compare=False)
    deal: str
    left: int
    player: int = 0
    scores: tuple = (0, 0)
    hand_number: int = 1
    earlier_scores: tuple = (0, 0)
    history: tuple = field(default=(), compare=False)

    @property
    def legal_moves(self):
        return tuple(range(1, min(self.left, 3) + 1))

    @property
    def is_over(self):
        return self.left == 0

    def apply(self, move):
        taken = arena.find_move(self.legal_moves, move)
        point = int(taken == self.left)
        return replace(
            self,
            left=self.left - taken,
            player=1 - self.player,
            scores=(0, point) if self.player else (point, 0),
            history=(*self.history, taken),
        )

    def second_hand(self):
        start = self.game.start(self.deal)
        return replace(start, player=1, hand_number=2, earlier_scores=self.scores)

    def __str__(self):
        return f"{'o' * self.left} ({self.left} left)"
