def play(state):
    return 99
