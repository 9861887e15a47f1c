def play(state):
    return play(state)
