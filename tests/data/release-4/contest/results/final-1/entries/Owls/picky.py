import arena


def play(state):
    if len(state.history) < 2:
        print("a starter")
    values = arena.solve(state)
    return min(values, key=values.get)
