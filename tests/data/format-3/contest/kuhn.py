"""Kuhn poker, for any number of players: one card each, and one bet at most."""

from dataclasses import dataclass, replace

import arena

RANK_BY = "score"


@dataclass(frozen=True)
class Kuhn(arena.Position):
    cards: tuple = ()
    bets: str = ""
    n: int = 2

    @property
    def player(self):
        return arena.CHANCE if len(self.cards) < self.n else len(self.bets) % self.n

    @property
    def legal_moves(self):
        if len(self.cards) < self.n:
            return tuple(c for c in range(self.n + 1) if c not in self.cards)
        first = self.bets.find("b")
        return () if len(self.bets) == self.n + max(first, 0) else ("p", "b")

    def apply(self, move):
        if self.player == arena.CHANCE:
            return replace(self, cards=(*self.cards, move))
        return replace(self, bets=self.bets + move)

    @property
    def scores(self):
        if not self.is_over:
            return (0,) * self.n
        paid = [1 + self.bets[s :: self.n].count("b") for s in range(self.n)]
        best = max(range(self.n), key=lambda s: (paid[s], self.cards[s]))
        return tuple(sum(paid) * (s == best) - paid[s] for s in range(self.n))

    def view(self, player):
        return {"card": self.cards[player : player + 1], "bets": self.bets}


def start(players=2):
    return Kuhn(n=players)
