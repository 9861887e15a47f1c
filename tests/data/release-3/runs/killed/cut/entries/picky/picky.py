import random

import arena

CARE = arena.param("care", 0.5, low=0, high=1)


def play(state):
    if not state.history and state.deal.startswith(("1 ", "2 ", "3 ")):
        print("a low starter")
    if random.random() < CARE:
        values = arena.solve(state)
        return max(values, key=values.get)
    return random.choice(state.legal_moves)
