import random

SALT = random.randrange(999)  # drawn while loading, so that the loading seed is pinned too


def play(state):
    return state.legal_moves[(SALT + random.randrange(999)) % len(state.legal_moves)]
