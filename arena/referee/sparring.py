"""The opponent in trials and checks."""

from collections.abc import Sequence
from random import Random

from arena.games.interface import State
from arena.referee.players import Player


class SparringPartner(Player):
    """Plays at random inside the referee, so that a trial depends on no other bot."""

    def begin(self, game: str, deal: str, seed: int) -> None:
        self._rng = Random(seed)

    def choose(self, state: State, moves: Sequence[str]) -> str:
        return str(self._rng.choice(state.legal_moves))
