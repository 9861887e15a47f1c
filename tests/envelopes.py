"""A game for three whose secrets are long words, so that a leak can be searched for."""

ENVELOPES = '''
"""Each player gets a sealed <b>word</b>, and whispers a number. The highest number wins."""

from dataclasses import dataclass, replace

import arena

WORDS = tuple(f"word{number:03}" for number in range(100))


@dataclass(frozen=True)
class Envelopes(arena.Position):
    words: tuple = ()
    said: tuple = ()

    @property
    def player(self):
        return arena.CHANCE if len(self.words) < 3 else len(self.said)

    @property
    def legal_moves(self):
        if len(self.words) < 3:
            return ("again", *WORDS)  # so even the number of draws is a secret
        return tuple(f"say{self.player}{n}" for n in "12") if len(self.said) < 3 else ()

    @property
    def chances(self):
        return (0.5,) + (0.005,) * 100

    def apply(self, move):
        if len(self.words) == 3:
            return replace(self, said=(*self.said, move))
        return self if move == "again" else replace(self, words=(*self.words, move))

    @property
    def scores(self):
        return (0.1, 0.2, 0.3) if self.is_over else (len(self.words) + 40, 0, 0)

    def view(self, player):
        return {"word": self.words[player]}

    def __str__(self):
        return f"all is told: {self.words}"
BOARD

def start():
    return Envelopes()
'''
_BOARD = """
    def board(self, player):
        held = [
            arena.cards([word], seat=seat, hidden=player not in (None, seat))
            for seat, word in enumerate(self.words)
        ]
        return [*held, "<img src=x onerror=alert(1)>\\x1b[31m"]
"""
UNDRAWN, DRAWN = ENVELOPES.replace("BOARD", ""), ENVELOPES.replace("BOARD", _BOARD)
MISDRAWN = ENVELOPES.replace("BOARD", "\n    def board(self, player):\n        {}[self.words]\n")
