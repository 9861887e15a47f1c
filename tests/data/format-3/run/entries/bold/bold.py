def play(state):
    return "b"
