def play(state):
    return 1 / 0
