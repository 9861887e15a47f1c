import signal


def play(state):
    signal.setitimer(signal.ITIMER_REAL, 0.05)  # fatal, unless it is asked again in time
    return state.legal_moves[0]
