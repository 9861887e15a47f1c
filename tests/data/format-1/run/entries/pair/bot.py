from helper import last


def play(state):
    return last(state.legal_moves)
