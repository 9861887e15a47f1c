import os


def play(state):
    print("x" * 100_000)
    os.write(2, b"\x1b[2J" * 20_000)
    return state.legal_moves[0]
