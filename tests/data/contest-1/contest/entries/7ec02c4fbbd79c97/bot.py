import random

def play(state):
    return random.choice(state.legal_moves)
