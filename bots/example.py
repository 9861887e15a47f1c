"""An example entry. Copy it under another name, change it, and type `arena run`."""

import random

from arena import State

# Optional: the rule sets to enter. Shell patterns work. Without it, a bot enters them all.
GAMES = ["playoff*", "combination*"]


def play(state: State) -> object:
    """Return one of `state.legal_moves`. Arena calls this on each of your turns."""
    me = state.player

    # A state never changes. `apply` gives a new one, so looking ahead is safe.
    def scores_points(move: object) -> bool:
        return state.apply(move).scores[me] > state.scores[me]

    scoring = [move for move in state.legal_moves if scores_points(move)]

    # Arena seeds `random` for each match, so a run repeats exactly.
    return random.choice(scoring or state.legal_moves)
