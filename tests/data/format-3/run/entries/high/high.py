def play(state):
    return "b" if state.card[0] > 1 else "p"
