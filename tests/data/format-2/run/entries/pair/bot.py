import helper


def play(state):
    return helper.choose(state.legal_moves)
