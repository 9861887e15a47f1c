"""An example entry. Copy it under another name, change it, and type `arena run`."""

import random

from arena import State

# Optional: the rule sets to enter. Shell patterns work. Without it, a bot enters them all.
GAMES = ["playoff*", "combination*"]


def play(state: State) -> object:
    """Return one of `state.legal_moves`. Arena calls this on each of your turns."""
    me = state.player

    # A state never changes. `apply` gives a new one, so looking ahead is safe.
    def is_good(move: object) -> bool:
        after = state.apply(move)
        opponent_is_stuck = after.player == me and not after.is_over
        return after.scores[me] > state.scores[me] or opponent_is_stuck

    good = [move for move in state.legal_moves if is_good(move)]

    # Arena seeds `random` for each match, so a run repeats exactly.
    return random.choice(good or state.legal_moves)
