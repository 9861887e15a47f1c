GAMES = ["pebbles"]


def play(state):
    return max(state.legal_moves)
