"""Best play in PLAY-OFF. Among equal moves, it leaves the most ways to go wrong."""

from arena import State, solve

PLAY_VERSION = 1  # in an installed copy, raise this whenever you change how it plays
GAMES = ["playoff*"]


def ways_to_go_wrong(state: State, me: int) -> int:
    """How many of the opponent's replies give points away."""
    if state.is_over or state.player == me:
        return 0
    values = solve(state, match=True).values()
    return sum(value < max(values) for value in values)


def play(state: State) -> object:
    if len(state.legal_moves) == 1:
        return state.legal_moves[0]
    values = solve(state, match=True)
    best = [move for move, value in values.items() if value == max(values.values())]
    return max(best, key=lambda move: ways_to_go_wrong(state.apply(move), state.player))
